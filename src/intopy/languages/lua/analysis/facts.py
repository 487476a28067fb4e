"""What inference proves about a chunk, and what it only predicts."""

from __future__ import annotations

from dataclasses import dataclass, field

from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY, ANY_RESULTS, Results, Type
from intopy.languages.lua.types.tables import Position

AnyCall = nodes.Call | nodes.MethodCall


@dataclass(slots=True, eq=False)
class Facts:
    """An absent entry means that nothing is known, so an empty `Facts` is sound.

    Code that can't be reached has no entries: no recorded type is `NEVER`.
    """

    # Nothing can replace a library function while this chunk's code may run.
    is_whole_program: bool = False
    # It is one, and some constructor's tables never escape.
    has_private_tables: bool = False
    # An expression's (first) value at that point of the program.
    expressions: dict[nodes.Expression, Type] = field(default_factory=dict)
    # Every value that a variable ever holds.
    variables: dict[Variable, Type] = field(default_factory=dict)
    calls: dict[AnyCall, Results] = field(default_factory=dict)
    # Every list that a function may return.
    returns: dict[nodes.Function, Results] = field(default_factory=dict)
    # Variables that hold this one function whenever they are read.
    functions: dict[Variable, nodes.Function] = field(default_factory=dict)
    # Functions reached only by calling such a variable, with all of those calls.
    private: dict[nodes.Function, list[nodes.Call]] = field(default_factory=dict)
    # What those calls pass for each parameter.
    parameters: dict[nodes.Function, list[Type]] = field(default_factory=dict)
    # Operations that run no metamethod and can't fail: indexings (to read or to
    # store) and `#` on a table that never has a metatable.
    raw_accesses: set[nodes.Index | nodes.Unary] = field(default_factory=set)
    # Stores at a known place in a list. One that is "within" replaces an item.
    positions: dict[nodes.Index, Position] = field(default_factory=dict)
    # In a whole program: expressions that are this member of the library, such as
    # "print", "math.pi" or "math.floor", and method calls that call one.
    library: dict[nodes.Expression, Member] = field(default_factory=dict)
    library_methods: dict[nodes.MethodCall, Member] = field(default_factory=dict)

    # Predictions only choose which guard to try first.
    # Whether the chunk uses `<<`, which suggests that its integers are large.
    shifts_bits: bool = False
    # Callees that are probably this function of the library, if none is proven.
    likely_library: dict[nodes.Expression, Member] = field(default_factory=dict)

    def type_of(self, expression: nodes.Expression) -> Type:
        return self.expressions.get(expression, ANY)

    def type_of_variable(self, variable: Variable) -> Type:
        return self.variables.get(variable, ANY)

    def results_of(self, call: AnyCall) -> Results:
        return self.calls.get(call, ANY_RESULTS)

    def returns_of(self, function: nodes.Function) -> Results:
        return self.returns.get(function, ANY_RESULTS)
