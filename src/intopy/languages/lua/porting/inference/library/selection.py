"""Typing rules for `select`, where only its first result is used, and `table.pack`."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.structures import Reason, Shape, Use
from intopy.languages.lua.inferred.types import (
    A_POSITION,
    NEVER,
    NO_RETURN,
    Type,
    Values,
    values_of,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.porting.inference.rules import tables
from intopy.languages.lua.types.lattice import INTEGER, NIL, TABLE

_COUNT: Final = Reason("its field `n` may differ from its length")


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
    if type(spread.source) is ir.Varargs and values.rest:
        if walker.record.value(call.node).has_nil or values.rest.is_dynamic:
            walker.typing.optional.add(call.node)
        return values_of(tables.item_of(walker, call.node, values.rest))
    if isinstance(first.constant, int) and first.constant <= (values.length or 0):
        return values_of(values.at(first.constant - 1))
    return None


def _pack(call: Call) -> Values | None:
    """It is a list, as long as no code could tell its `n` from its length."""
    walker, values = call.walker, call.arguments
    shapes = walker.typing.shapes
    if call.node not in shapes:
        shapes[call.node] = Shape({}, tables.SEQUENCE | Use.COUNTED)
    shape = shapes[call.node].find()
    items = (*values.items, values.rest or NEVER)
    may_differ = Use.COUNT_READ in shape.uses and (
        bool(shape.constructors) or _is_resized(call, shape)
    )
    is_seen = Use.ESCAPED in shape.uses
    if may_differ or is_seen or any(each.may_be(NIL) for each in items):
        walker.make_dynamic(shape, _COUNT)
    if shape.reason is not None:
        return None
    for each in items:
        tables.add(walker, shape, A_POSITION, each)
    return values_of(Type(TABLE, table=shape))


def _is_resized(call: Call, shape: Shape) -> bool:
    typing = call.walker.typing
    for store, how in typing.list_stores.items():
        is_safe = how == "overwrite" and not typing[store.value].may_be(NIL)
        if typing[store.table].shape is shape and not is_safe:
            return True
    return any(
        typing[each.table].shape is shape for each in call.walker.appends
    ) or any(
        found.member.name not in ("table.unpack", "table.concat", "ipairs", "type")
        and any(typing[each].shape is shape for each in found.arguments)
        for found in typing.library_calls.values()
    )


RULES: Final[dict[str, Rule]] = {"select": _select, "table.pack": _pack}
