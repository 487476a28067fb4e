"""Table constructors, each of which starts a shape."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.structures import Shape, Use, names_in
from intopy.languages.lua.inferred.types import A_POSITION, NEVER, Slot, Type
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.rules import value_lists
from intopy.languages.lua.porting.inference.rules.tables import (
    HOLES,
    MAP,
    SEQUENCE,
    add,
    checked_item,
    key_of,
    put,
)
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import NIL, NUMBER, TABLE

_LONGEST_TUPLE: Final = 4


def _new_shape(walker: Walker, node: ir.NewTable) -> Shape:
    shapes = walker.typing.shapes
    if node not in shapes:
        shapes[node] = walker.constructed[node.span] = Shape({node: walker.module})
        contents = node.span and walker.record.contents(node.span)
        shapes[node].uses |= Use.FILLED if contents and contents.values else Use(0)
    return shapes[node].find()


def new_table(walker: Walker, node: ir.NewTable) -> Type:
    made, position = _new_shape(walker, node), 0
    if names_in(node) is None:
        # It may repeat a key, which a dataclass's arguments can't.
        walker.use(made.find(), MAP)
    for each in node.fields:
        if type(each.value) is ir.Closure:
            walker.typing.passed.add(each.value.function)
        if type(each.value) is ir.Spread:
            values = value_lists.counted(walker, each.value.source)
            walker.use(made.find(), SEQUENCE)
            for item in (*values.items, values.rest or NEVER):
                _add_item(walker, made.find(), item)
        elif each.key is not None:
            key = key_of(walker, each.key)
            value = walker.type_of(each.value)
            put(walker, made, each.key, key, value)
            if value.shape and isinstance(each.key.constant, str) and node.shape:
                value.shape.suggest_name(each.key.constant, 2)
            if key.may_be(NUMBER):
                walker.use(made.find(), Use.COLLECTION | Use.SPARSE)
        elif each.is_item:
            position, value = position + 1, walker.type_of(each.value)
            shape = made.find()
            if position > _LONGEST_TUPLE:
                walker.use(shape, Use.COLLECTION)
            value = checked_item(walker, shape, each.value, value)
            if Use.COLLECTION in shape.uses or shape.reason:
                # A nil at the end only makes a list shorter.
                if value.may_be(NIL) and each is not node.fields[-1]:
                    walker.make_dynamic(shape, HOLES)
                add(walker, shape, A_POSITION, value)
            else:
                walker.keep(value, shape.fields.setdefault(position, Slot()))
        else:
            assert type(each.value) is ir.CheckedField
            key = key_of(walker, each.value.key)
            value = walker.type_of(each.value.value)
            put(walker, made, each.value.key, key, value)
            walker.use(made.find(), Use.SPARSE if key.may_be(NUMBER) else Use(0))
    if made.find().reason:
        walker.dynamic(node)
    return Type(TABLE, table=made)


def check_key(walker: Walker, node: ir.CheckedField) -> Type:
    """One that stands as a statement, ahead of its constructor."""
    return walker.dynamic(node, walker.type_of(node.key), walker.type_of(node.value))


def _add_item(walker: Walker, shape: Shape, value: Type) -> None:
    if value.may_be(NIL):
        walker.make_dynamic(shape, HOLES)
    add(walker, shape, A_POSITION, value)
