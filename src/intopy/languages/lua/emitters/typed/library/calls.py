"""What the form of a library function is given."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from intopy.languages.lua.emitters.typed.context import Packed, Spelling, Typed
from intopy.languages.lua.inferred.types import Type
from intopy.languages.lua.ir import nodes as ir


class Call(NamedTuple):
    """One that the function's typing rule has accepted."""

    emitter: Spelling
    node: ir.Call
    name: str
    # With a method's receiver first.
    nodes: list[ir.Expression]
    # How many of its results are used, if only the first few are.
    wanted: int | None = None

    def type_of(self, position: int) -> Type:
        return self.emitter.types[self.nodes[position]]

    def used(self, position: int, kinds: int) -> ast.expr:
        """An argument for which any other kind is an error."""
        return self.emitter.used(self.nodes[position], kinds)


# Each may decline, before it has asked for any code. The runtime's function is then
# called, which is sound only if that changes none of its arguments.
# The code of a call whose results are used.
Form: TypeAlias = Callable[[Call], Typed | Packed | None]
# Emits a call whose results are dropped, and tells whether it has.
StatementForm: TypeAlias = Callable[[Call], bool]
# A `bool`: whether its first result is there. That is never false.
TestForm: TypeAlias = Callable[[Call], ast.expr]
# What a `for` iterates over, and the values of one iteration: "one", or a "tuple".
LoopForm: TypeAlias = Callable[[Call], Packed]
