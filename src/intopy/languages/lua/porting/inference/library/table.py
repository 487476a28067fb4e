"""Typing rules for `table`, and for the global functions that look into tables."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.structures import Reason, Shape, Use
from intopy.languages.lua.inferred.types import (
    A_BOOLEAN,
    A_LENGTH,
    A_NIL,
    A_POSITION,
    A_STRING,
    ANY_TABLE,
    NO_RETURN,
    Type,
    Values,
    values_of,
)
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.porting.inference.rules import tables
from intopy.languages.lua.types.lattice import INTEGER, NIL, NUMBER, STRING, TABLE


def list_of(call: Call, uses: Use = Use.READ, position: int = 0) -> Shape | None:
    """The shape of an argument, which is a list unless it is dynamic."""
    shape = tables.typed_shape(call.arguments.at(position))
    if shape is not None:
        call.walker.use(shape, tables.SEQUENCE | uses)
    return shape


def is_unreached(call: Call) -> bool:
    """Whether the first argument has no type as yet, or some other has none."""
    items = call.arguments.items
    return bool(items) and not (items[0].truthy().kinds and all(t.kinds for t in items))


def _insert(call: Call) -> Values | None:
    if call.types is None or len(call.types) not in (2, 3):
        return None
    if call.types[0].truthy().is_never:
        return values_of()
    if len(call.types) == 3 and call.types[1].truthy().kinds & ~NUMBER:
        return None
    shape = list_of(call, Use(0))
    if shape is None:
        return None
    value = tables.checked_item(call.walker, shape, call.nodes[-1], call.types[-1])
    # No check would keep a nil out of a list of dynamic values.
    item = shape.item.type
    is_unchecked = (
        value.is_dynamic
        or item.is_dynamic
        or value.kinds == NIL
        and not call.walker.is_patient
    )
    if len(call.types) == 3 and value.may_be(NIL) and is_unchecked:
        call.walker.make_dynamic(shape, tables.HOLES)
    tables.add(call.walker, shape, A_POSITION, value)
    return values_of()


def _remove(call: Call) -> Values | None:
    if is_unreached(call):
        return NO_RETURN
    shape = list_of(call) if call.takes(TABLE, INTEGER, optional=1) else None
    if shape is None:
        return None
    walker, node = call.walker, call.node
    seen = walker.record.value(node)
    is_unchecked = not seen and node in walker.dropped_calls
    if seen.has_nil or is_unchecked or shape.item.type.is_dynamic:
        walker.typing.optional.add(node)
    item = tables.item_of(walker, node, shape.item.type)
    gives_nothing = node.member is not None and node.member.may_give_nothing
    return Values((item,), int(not (gives_nothing and node in walker.typing.optional)))


def _concat(call: Call) -> Values | None:
    if is_unreached(call):
        return NO_RETURN
    is_typed = call.takes(TABLE, STRING, INTEGER, INTEGER, optional=3)
    return values_of(A_STRING) if is_typed and list_of(call) else None


def _unpack(call: Call) -> Values | None:
    if is_unreached(call):
        return NO_RETURN
    if not call.takes(TABLE, INTEGER, INTEGER, optional=2):
        return None
    shape = tables.typed_shape(call.arguments.at(0))
    if shape is not None and shape.form == "tuple" and len(call.nodes) == 1:
        items = [shape.fields[key].type for key in sorted(shape.fields, key=str)]
        if not any(each.may_be(NIL) for each in items):
            call.walker.use(shape, Use.READ)
            return values_of(*items)
    walker, node = call.walker, call.node
    seen, count = walker.record.results(node), walker.typing.unpacked.get(node)
    if count and len(call.nodes) == 1 and (shape := list_of(call)):
        if seen and seen.fewest < count:
            walker.typing.optional.add(node)
        return values_of(*[tables.item_of(walker, node, shape.item.type)] * count)
    if seen and any(seen.at(at).has_nil for at in range(min(seen.fewest, 16))):
        # It reads past the end.
        return None
    shape = list_of(call)
    return None if shape is None else Values((), 0, shape.item.type)


def _move(call: Call) -> Values | None:
    if is_unreached(call):
        return NO_RETURN
    if not call.takes(TABLE, INTEGER, INTEGER, INTEGER, TABLE, optional=1):
        return None
    position = 4 if len(call.nodes) == 5 else 0
    source, target = list_of(call), list_of(call, Use(0), position)
    if source is None or target is None:
        return None
    tables.add(call.walker, target, A_POSITION, source.item.type)
    if target.item.type.is_dynamic:
        # The items are copied as they are.
        call.walker.flow(target.item.type, source.find().item)
    return values_of(Type(TABLE, table=target))


def _collection_of(call: Call) -> Shape | None:
    shape = tables.typed_shape(call.arguments.at(0))
    if shape is not None:
        call.walker.use(shape, tables.MAP | Use.READ)
        if Use.COUNTED in shape.uses:
            call.walker.make_dynamic(shape, Reason("its field `n` may be looked for"))
            return None
    return shape


def _next(call: Call) -> Values | None:
    if is_unreached(call):
        return NO_RETURN
    shape = _collection_of(call) if call.takes(TABLE) else None
    if shape is None:
        return None
    key = A_POSITION if shape.form == "list" else shape.key.type
    return Values((key.optional(), shape.item.type.optional()), 1, A_NIL)


def _raw_get(call: Call) -> Values | None:
    """A typed table has no metatable."""
    if is_unreached(call):
        return NO_RETURN
    shape = _collection_of(call) if call.takes(TABLE, STRING | INTEGER) else None
    return None if shape is None else values_of(shape.item.type.optional())


def _raw_length(call: Call) -> Values | None:
    if is_unreached(call):
        return NO_RETURN
    return values_of(A_LENGTH) if call.takes(TABLE) and list_of(call) else None


def _raw_equal(call: Call) -> Values | None:
    if call.types is None or len(call.types) != 2:
        return None
    if any(each.kinds & ~(ANY_TABLE | NIL) for each in call.types):
        return None
    for each in call.types:
        call.walker.wants_nil(each)
        if each.shape:
            call.walker.use(each.shape, Use.COMPARED)
    return values_of(A_BOOLEAN)


# None of these changes anything.
PURE_RULES: Final[dict[str, Rule]] = {
    "next": _next,
    "rawequal": _raw_equal,
    "rawget": _raw_get,
    "rawlen": _raw_length,
    "table.getn": _raw_length,
    "table.concat": _concat,
    "table.unpack": _unpack,
}
RULES: Final[dict[str, Rule]] = PURE_RULES | {
    "table.insert": _insert,
    "table.move": _move,
    "table.remove": _remove,
}
