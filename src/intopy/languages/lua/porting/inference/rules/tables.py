"""Reads and entries of tables, from which each shape gets its form."""

from __future__ import annotations

import re
from typing import Final

from intopy.languages.lua.inferred.structures import Reason, Shape, Use, names_in
from intopy.languages.lua.inferred.types import (
    A_LENGTH,
    A_NIL,
    A_POSITION,
    A_STRING,
    AN_INTEGER,
    ANY_TABLE,
    CLASS,
    INSTANCE,
    NEVER,
    SCALAR,
    Slot,
    Type,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.inputs import hints
from intopy.languages.lua.porting.inference.rules import fallbacks, objects
from intopy.languages.lua.porting.inference.walker import Place, Walker
from intopy.languages.lua.porting.record.summaries import Access
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FLOAT,
    NIL,
    NUMBER,
    STRING,
    TABLE,
    TRUE,
)

SEQUENCE: Final = Use.COLLECTION | Use.SEQUENCE
MAP: Final = Use.COLLECTION | Use.NAMED_KEYS
BELOW_ARGUMENTS: Final = Reason("it is `arg`, and code may read its keys below 1")
HOLES: Final = Reason("it may be given nil as an item", "check its items for nil")


def place_of(walker: Walker, node: ir.Expression | ir.Store) -> Place | None:
    """What an expression reads, if what is learnt of its value stays true of that."""
    if type(node) is ir.Read:
        return node.local if walker.is_tracked(node.local) else None
    if type(node) is ir.Temporary:
        return node
    if isinstance(node, (ir.Index, ir.Store)) and node not in walker.typing.dynamic:
        table, key = node.table, node.key.constant
        if type(table) is ir.Read and walker.is_tracked(table.local):
            shape = walker.typing[table].shape
            if isinstance(key, str) and (shape is None or shape.keeps_fields):
                return table.local, key
    return None


def typed_shape(value: Type) -> Shape | None:
    """That of a value that is indexed, if it can only be a table with a plain form."""
    shape = value.shape
    is_table = value.only(STRING | ANY_TABLE).kinds == TABLE
    return shape if is_table and shape and shape.reason is None else None


def owner_of(walker: Walker, value: Type, name: object) -> Type:
    """Among tables, a string that lacks a member may as well raise."""
    is_standard = walker.program.has_standard_strings
    members = walker.module.chunk.primitives.members_of("string")
    if (
        value.is_dynamic
        or not is_standard
        or name in members
        or not isinstance(name, str)
    ):
        return value
    return value.only(ANY_TABLE) if value.may_be(ANY_TABLE) else value


def key_of(walker: Walker, node: ir.Expression) -> Type:
    """Walks a key. Python takes True for 1, so one that no run had there raises."""
    key, seen = walker.type_of(node), walker.record.value(node)
    is_mixed = key.may_be(TRUE) and (key.may_be(NUMBER) or walker.is_patient)
    if is_mixed and not key.is_dynamic and seen and not seen.kinds & BOOLEAN:
        key = walker.typing.types[node] = key.only(~BOOLEAN)
    return key


def checked_item(
    walker: Walker, shape: Shape, node: ir.Expression, value: Type
) -> Type:
    """A dynamic item takes the type that runs saw, unless nothing would check it."""
    is_unchecked = shape.item.type.is_dynamic and shape.reason is None
    return value if is_unchecked else hints.for_value(walker, node, value)


def add(walker: Walker, shape: Shape, key: Type, value: Type) -> None:
    """Puts an entry in a collection, or in a dynamic table."""
    if shape.reason:
        walker.escape(key)
        return walker.escape(value)
    if value.shape and shape.name.endswith("s"):
        value.shape.suggest_name(re.sub("ies$", "y", shape.name).removesuffix("s"), 4)
    if key.shape:
        walker.use(key.shape, Use.KEY)
    if key.may_be(FLOAT):
        # A whole one is kept as an integer.
        key = walker.join(key, AN_INTEGER)
    walker.keep(key.present()._replace(misses=frozenset()), shape.key)
    return walker.keep(value.present()._replace(misses=frozenset()), shape.item)


def put(
    walker: Walker, shape: Shape, node: ir.Expression, key: Type, value: Type
) -> None:
    shape, name = shape.find(), node.constant
    if not isinstance(name, str) or not _is_field_name(name):
        _use_key(walker, shape, key)
    if value.may_be(NIL):
        walker.use(shape, Use.REMOVAL)
    if isinstance(name, str) and shape.keeps_fields:
        walker.keep(value, shape.fields.setdefault(name, Slot()))
    else:
        add(walker, shape, key, value)


def _use_key(walker: Walker, shape: Shape, key: Type) -> None:
    walker.use(shape, MAP if key.present().kinds & ~NUMBER else Use.COLLECTION)


def _is_field_name(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not name.startswith("__")


def item_of(walker: Walker, node: ir.Expression, item: Type) -> Type:
    """What a read gives that may find nothing."""
    if node in walker.typing.optional:
        return item.optional()
    return item if item.is_dynamic else item._replace(misses=item.misses | {node})


def index(walker: Walker, node: ir.Index) -> Type:
    if Access.MISSED in walker.record.access(node):
        walker.typing.optional.add(node)
    elif walker.record.access(node):
        walker.found.add(node)
    if node is walker.module.command_line and (whole := _command_line(walker, node)):
        return whole
    if walker.module.is_script and _is_argument(walker, node):
        walker.typing.arguments.add(node)
        return item_of(walker, node, A_STRING)
    table, key = walker.type_of(node.table), key_of(walker, node.key)
    found = _index(
        walker,
        node,
        owner_of(walker, table.only(STRING | ANY_TABLE), node.key.constant),
        key,
    )
    walker.was_used(node.table)
    if found.is_dynamic and _is_argument(walker, node):
        # The next user may well give fewer than any run did.
        return A_STRING.optional()
    shape = typed_shape(table)
    if shape and shape.form == "list" and node not in walker.typing.optional:
        # It has raised for any key below 1.
        walker.was_used(node.key, 1)
    place = place_of(walker, node)
    return found if place is None else walker.state.known.get(place, found)


def _command_line(walker: Walker, node: ir.Index) -> Type | None:
    shapes = walker.typing.shapes
    if node not in shapes:
        shapes[node] = Shape({}, SEQUENCE | Use.COMMAND_LINE)
    shape = shapes[node].find()
    if shape.reason is not None:
        walker.typing.arguments.discard(node)
        return None
    walker.typing.arguments.add(node)
    add(walker, shape, A_POSITION, A_STRING)
    return Type(TABLE, table=shape)


def _is_argument(walker: Walker, node: ir.Index) -> bool:
    match node:
        case ir.Index(
            table=ir.Index(table=ir.Read(local=local), key=ir.Constant(value="arg")),
            key=ir.Constant(value=int(position)),
        ):
            is_global = local is walker.module.chunk.environment
            return is_global and position > 0 and walker.program.has_fixed_arguments
    return False


def _index(walker: Walker, node: ir.Index, table: Type, key: Type) -> Type:
    name = node.key.constant
    if table.is_never or table.kinds == STRING and walker.is_patient:
        return NEVER
    if table.is_only(INSTANCE | CLASS) and isinstance(name, str):
        return objects.read(walker, node, table, name)
    if table.is_only(INSTANCE | TABLE) and table.instances and isinstance(name, str):
        record, instance = table.only(TABLE), table.only(INSTANCE)
        shape = typed_shape(record)
        is_field = _is_field_name(name) and not objects.may_have(walker, instance, name)
        if shape and shape.form == "record" and is_field:
            # A record may stand in for an instance, as a test's mock does.
            found = objects.read(walker, node, instance, name)
            found = walker.join(found, field_of(walker, node, shape, name))
            for slot in (objects.field_of(walker, instance, name), shape.fields[name]):
                walker.keep(found._replace(misses=frozenset()), slot)
            return found
    shape = typed_shape(table)
    if shape is None:
        return walker.dynamic(node, table, key)
    walker.use(shape, Use.READ)
    if Use.COUNTED in shape.uses and key.may_be(STRING):
        if name == "n":
            walker.use(shape, Use.COUNT_READ)
            return A_LENGTH
        walker.make_dynamic(shape, Reason("its field `n` may be read by any name"))
    if isinstance(name, str) and _is_field_name(name) and shape.keeps_fields:
        return field_of(walker, node, shape, name)
    if isinstance(name, int) and name in shape.fields and shape.form == "tuple":
        return shape.fields[name].type
    _use_key(walker, shape, key)
    if Use.COMMAND_LINE in shape.uses and key.may_be(NUMBER):
        if key.low >= 1 and name is not None:
            # The next user may well give fewer than any run did.
            walker.typing.optional.add(node)
        if key.high < 1 or key.low < 1 and node in walker.typing.optional:
            walker.make_dynamic(shape, BELOW_ARGUMENTS)
    if Use.DEFAULTED in shape.uses:
        return fallbacks.read(walker, node, shape, key)
    if key.shape:
        walker.use(key.shape, Use.KEY)
    if key.is_dynamic and shape.key.type.kinds & ~SCALAR:
        # Only dynamic keys can be compared with it.
        walker.flow(key, shape.key)
    if shape.item.type.is_dynamic:
        walker.typing.optional.add(node)
    return item_of(walker, node, shape.item.type)


def field_of(walker: Walker, node: ir.Expression, shape: Shape, name: str) -> Type:
    walker.use(shape, Use.READ)
    slot = shape.fields.setdefault(name, Slot())
    given = [name in (names_in(each) or ()) for each in shape.constructors]
    if all(given):
        return slot.type
    is_sometimes_given = any(given)
    if is_sometimes_given and node in walker.found and _is_union(shape):
        walker.flow(A_NIL, slot)
        return item_of(walker, node, slot.type.present())
    if node in walker.typing.optional or is_sometimes_given or slot.type.is_dynamic:
        walker.flow(A_NIL, slot)
    return item_of(walker, node, slot.type)


def _is_union(shape: Shape) -> bool:
    """Whether it stands for different records, of which each read expects one."""
    keys = [set(each.shape) for each in shape.constructors if each.shape]
    return bool(keys) and not set.intersection(*keys)
