"""The typing rule for `select`, where only its first result is used."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.types import NO_RETURN, Values, values_of
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference import tables
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.types.lattice import INTEGER


def _select(call: Call) -> Values | None:
    walker, position = call.walker, call.arguments.at(0)
    match call.nodes:
        case [first, ir.Spread() as spread] if call.node in walker.typing.truncated:
            values = walker.typing.lists[spread]
        case _:
            return None
    if position.is_never or values.is_never:
        return NO_RETURN
    if position.kinds != INTEGER or position.low < 1:
        return None
    if type(spread.source) is ir.Varargs and values.rest and not values.rest.is_dynamic:
        if walker.record.value(call.node).has_nil:
            walker.typing.optional.add(call.node)
        return values_of(tables.item_of(walker, call.node, values.rest))
    if isinstance(first.constant, int) and first.constant <= (values.length or 0):
        return values_of(values.at(first.constant - 1))
    return None


RULES: Final[dict[str, Rule]] = {"select": _select}
