"""The record of a project's runs, which the IR's nodes look up by their spans."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Final

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.record.summaries import (
    NOTHING,
    Access,
    Contents,
    Seen,
    SeenResults,
    merged,
)
from intopy.languages.lua.types.lattice import (
    FALSE,
    FLOAT,
    INTEGER,
    NIL,
    STRING,
    TRUE,
)

# A thousandth of the way to 2^63.
_SMALL: Final = 2**53
_NO_ACCESS: Final = Access(0)


def seen_in(constant: str | float | None) -> Seen:
    if constant is None:
        return Seen(NIL)
    if isinstance(constant, str):
        return Seen(STRING, is_ascii=constant.isascii())
    if isinstance(constant, bool):
        return Seen(TRUE if constant else FALSE)
    if isinstance(constant, int):
        return Seen(INTEGER, constant, constant)
    return Seen(FLOAT)


@dataclass(frozen=True, slots=True)
class Record:
    """An answer covers all that the runs did, maybe more, or else is false: unknown.

    `Record()` knows nothing, and `|` merges two.
    """

    values: Mapping[ir.Span, Seen] = field(default_factory=dict)
    variables: Mapping[ir.Span, Seen] = field(default_factory=dict)
    lists: Mapping[ir.Span, SeenResults] = field(default_factory=dict)
    accesses: Mapping[ir.Span, Access] = field(default_factory=dict)
    tables: Mapping[ir.Span, Contents] = field(default_factory=dict)
    # By file, the `line` of each statement that ran.
    lines: Mapping[str, frozenset[int]] = field(default_factory=dict)
    # For each file that was loaded, all the lines that could have run.
    code_lines: Mapping[str, frozenset[int]] = field(default_factory=dict)
    # By file, the statements in which an operation failed, and a `pcall` caught that.
    faults: Mapping[str, frozenset[int]] = field(default_factory=dict)
    # The globals and fields of the library that were stored to, if that was watched.
    library_stores: frozenset[str] = frozenset()

    def __or__(self, other: Record) -> Record:
        return Record(
            merged(self.values, other.values),
            merged(self.variables, other.variables),
            merged(self.lists, other.lists),
            merged(self.accesses, other.accesses),
            merged(self.tables, other.tables),
            merged(self.lines, other.lines),
            merged(self.code_lines, other.code_lines),
            merged(self.faults, other.faults),
            self.library_stores | other.library_stores,
        )

    def value(self, node: ir.Expression) -> Seen:
        """An expression's values; a call's first. A tail call's are unknown.

        For a variable, they are all that it ever held.
        """
        if type(node) is ir.Constant:
            return seen_in(node.value)
        return NOTHING if node.span is None else self.values.get(node.span, NOTHING)

    def variable(self, local: ir.Local) -> Seen:
        """All that a variable or parameter ever held."""
        span = local.span
        return NOTHING if span is None else self.variables.get(span, NOTHING)

    def results(self, call: ir.Call) -> SeenResults | None:
        return None if call.span is None else self.lists.get(call.span)

    def varargs(self, file: str, function: ir.Function) -> SeenResults | None:
        source = function.scope.function
        return self.lists.get(ir.Span(file, source.start, source.end))

    def access(self, node: ir.Index | ir.Store | ir.Append) -> Access:
        return self.accesses.get(node.span, _NO_ACCESS) if node.span else _NO_ACCESS

    def contents(self, constructor: ir.Span) -> Contents | None:
        return self.tables.get(constructor)

    def stayed_small(self, node: ir.Arithmetic) -> bool:
        """Whether it ran, and none of its integers came near to wrapping."""
        operands = [self.value(operand) for operand in node.operands]
        seen = [self.value(node), *operands]
        if not all(seen) or any(each.magnitude > _SMALL for each in seen):
            return False
        # A product that has wrapped may be small by chance.
        is_product = node.operator.symbol == "*"
        return not is_product or prod(each.magnitude for each in operands) < 2**63

    def has_run(self, file: str, line: int) -> bool:
        return line in self.lines.get(file, ())

    @property
    def is_ascii(self) -> bool:
        """Whether no string anywhere had a byte above 127."""
        return all(
            seen.is_ascii for seen in (*self.values.values(), *self.variables.values())
        )
