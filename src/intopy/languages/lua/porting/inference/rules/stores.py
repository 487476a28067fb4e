"""Stores into tables and instances, and what they show of a list."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.structures import Shape, Use
from intopy.languages.lua.inferred.types import (
    A_POSITION,
    ANY_TABLE,
    CLASS,
    INSTANCE,
    Type,
)
from intopy.languages.lua.inferred.typing import ListStore
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.inputs import hints
from intopy.languages.lua.porting.inference.rules import objects
from intopy.languages.lua.porting.inference.rules.tables import (
    SEQUENCE,
    add,
    key_of,
    place_of,
    put,
    typed_shape,
)
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.record.summaries import Access
from intopy.languages.lua.types.lattice import INTEGER, NIL, NUMBER, STRING

_DENSE: Final = Access.OVERWROTE | Access.APPENDED | Access.POPPED


def store(walker: Walker, node: ir.Store) -> None:
    table = walker.type_of(node.table).only(STRING | ANY_TABLE)
    key, value = key_of(walker, node.key), walker.type_of(node.value)
    name, shape = node.key.constant, typed_shape(table)
    value = walker.passed_on(value)
    if isinstance(name, str) and not objects.is_being_made(walker, node.table):
        walker.typing.changing_fields.add(name)
    if shape or isinstance(name, str) and table.is_only(INSTANCE):
        key = hints.for_value(walker, node.key, key)
        value = hints.for_value(walker, node.value, value)
    walker.forget_fields(name if isinstance(name, str) else None)
    if table.is_only(INSTANCE | CLASS) and isinstance(name, str):
        objects.store(walker, node, table, name, value)
    elif shape is not None:
        put(walker, shape, node.key, key, value)
        if key.may_be(NUMBER):
            walker.typing.list_stores[node] = _into_list(
                walker, node, shape.find(), key
            )
    elif not table.is_never:
        walker.dynamic(node, table, key, value)
    place = place_of(walker, node)
    if (
        place is not None
        and value.kinds
        and not value.may_be(NIL)
        and isinstance(name, str)
    ):
        slot = (
            objects.field_of(walker, table, name)
            if table.is_only(INSTANCE)
            else shape and shape.find().fields.get(name)
        )
        if slot and not slot.type.is_dynamic and slot.type.may_be(NIL):
            walker.state.known[place] = slot.type.present()
    walker.was_used(node.table)
    if value.shape and isinstance(name, str):
        value.shape.suggest_name(name, 2)


def _into_list(walker: Walker, node: ir.Store, shape: Shape, key: Type) -> ListStore:
    # That flag goes by all that the key's variable ever held.
    seen = walker.record.access(node) & ~Access.BELOW_ONE
    fill = walker.fills.get(node)
    is_whole = key.kinds == INTEGER and not walker.typing[node.value].may_be(NIL)
    if fill == "fill" or (fill and is_whole):
        return fill
    # A range is complete only once types have stopped growing.
    is_below = key.kinds == INTEGER and key.high < 1 and not (seen or walker.is_patient)
    if is_below or seen & ~_DENSE:
        walker.use(shape, Use.SPARSE)
    elif _may_skip(walker, node, seen):
        walker.use(shape, Use.MAYBE_SPARSE)
    if seen == Access.APPENDED:
        return "append"
    return "overwrite" if seen == Access.OVERWROTE else "any"


def _may_skip(walker: Walker, node: ir.Store, seen: Access) -> bool:
    """Keys that a caller chooses, such as identifiers, may be in order by chance."""
    if not seen:
        return not is_past_the_end(node)
    key, parameters = node.key, walker.frame.function.parameters
    if type(key) is ir.Index and type(key.table) is ir.Read:
        # An object's own field is more likely its count.
        is_given = key.table.local not in parameters[:1]
    else:
        is_given = type(key) is ir.Read and key.local in parameters
    return is_given and Access.APPENDED in seen


def is_past_the_end(node: ir.Store) -> bool:
    match node.key:
        case ir.Arithmetic(operands=[ir.Length(), ir.Constant(value=1)]):
            return True
    return False


def store_many(walker: Walker, node: ir.StoreMany) -> None:
    for each in node.stores:
        # Each value is read before any is stored.
        walker.forget_fields()
        store(walker, each)


def append(walker: Walker, node: ir.Append) -> None:
    walker.appends.add(node)
    table, value = walker.type_of(node.table), walker.type_of(node.value)
    if shape := typed_shape(table):
        walker.use(shape, SEQUENCE)
        add(walker, shape, A_POSITION, value)
    elif not table.truthy().is_never:
        walker.dynamic(node, table, value)
