"""Typing rules for `table`."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.structures import Shape, Use
from intopy.languages.lua.inferred.types import NO_RETURN, Values, values_of
from intopy.languages.lua.porting.inference import tables
from intopy.languages.lua.porting.inference.library.calls import Call, Rule


def list_of(call: Call, uses: Use = Use.READ) -> Shape | None:
    """The shape of the first argument, which is a list unless it is dynamic."""
    shape = tables.typed_shape(call.arguments.at(0))
    if shape is not None:
        call.walker.use(shape, tables.SEQUENCE | uses)
    return shape


def _insert(call: Call) -> Values | None:
    if call.types is None or len(call.types) != 2:
        return None
    if call.types[0].truthy().is_never:
        return values_of()
    shape = list_of(call, Use(0))
    if shape is None:
        return None
    tables.add(call.walker, shape, tables.A_POSITION, call.types[1])
    return values_of()


def _remove(call: Call) -> Values | None:
    if call.types is None or len(call.types) != 1:
        return None
    if call.types[0].truthy().is_never:
        return NO_RETURN
    shape, walker = list_of(call), call.walker
    if shape is None:
        return None
    if walker.record.value(call.node).has_nil or shape.item.type.is_dynamic:
        walker.typing.optional.add(call.node)
    return values_of(tables.item_of(walker, call.node, shape.item.type))


RULES: Final[dict[str, Rule]] = {"table.insert": _insert, "table.remove": _remove}
