"""What the lowering tells the optimiser about the Python nodes that it built."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from intopy.languages.lua.types.lattice import Results, Type


@dataclass(slots=True)
class Hints:
    # Proofs. An operand that is not here may be anything.
    types: dict[ast.expr, Type] = field(default_factory=dict)
    # For calls, whichever helper makes them, and for `...`.
    results: dict[ast.expr, Results] = field(default_factory=dict)
    # Attributes and subscripts that are Lua indexings; true if no metatable can apply.
    accesses: dict[ast.expr, bool] = field(default_factory=dict)
    # Callees that are this function of the library, such as "math.floor".
    library: dict[ast.expr, str] = field(default_factory=dict)
    # Names that no other function can assign.
    unshared: set[ast.expr] = field(default_factory=set)
    # Those whose variable is indexed more than once, and is also never assigned again.
    reindexed: set[ast.expr] = field(default_factory=set)
    unchanging: set[ast.expr] = field(default_factory=set)
    # Assignments that start a variable's life, so that no closure sees it yet.
    declarations: set[ast.stmt] = field(default_factory=set)
    # Guesses, which need a guard.
    likely_kinds: dict[ast.expr, int] = field(default_factory=dict)
    likely_library: dict[ast.expr, str] = field(default_factory=dict)
    # Calls of `entries` that probably walk `ipairs`.
    item_loops: set[ast.expr] = field(default_factory=set)
    # Those, and calls of `each_item`, whose first variable nothing reads.
    keyless_loops: set[ast.expr] = field(default_factory=set)
    # Calls of `iterate` or `iterate_rows` on the program's own iterator, with no value
    # to close.
    stepped_loops: set[ast.expr] = field(default_factory=set)
    # Loops that the optimiser made only to jump out of.
    single_turns: set[ast.stmt] = field(default_factory=set)
    # Each turn of a loop will be counted.
    counts_steps: bool = False
    # The chunk shifts bits, so its integers are probably large.
    shifts_bits: bool = False
    # Memory is measured, so no temporary may keep a value alive.
    counts_memory: bool = False
