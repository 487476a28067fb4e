"""What a rule for a library function is given."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from intopy.languages.lua.inferred.types import Type, Values
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.walker import Walker


class Call(NamedTuple):
    walker: Walker
    node: ir.Call
    # As they are written, with a method's receiver first, and as they are passed.
    nodes: list[ir.Expression]
    arguments: Values

    @property
    def types(self) -> tuple[Type, ...] | None:
        """That of each argument, if each expression gives just one."""
        count = self.arguments.length
        return self.arguments.items if count == len(self.nodes) else None

    def takes(self, *kinds: int, optional: int = 0) -> bool:
        """Whether the arguments have these kinds, or are nil or false, which raises.

        The last few may be left out. Those must not be nil, which Lua would accept.
        """
        types, required = self.types, len(kinds) - optional
        if types is None or not required <= len(types) <= len(kinds):
            return False
        return all(
            not (each.truthy() if position < required else each).kinds & ~wanted
            for position, (each, wanted) in enumerate(zip(types, kinds, strict=False))
        )


# Gives a call's results, or None to leave it dynamic, so that its arguments escape. It
# may be asked again with wider types. Once it has said None, it must keep doing so.
Rule: TypeAlias = Callable[[Call], Values | None]
