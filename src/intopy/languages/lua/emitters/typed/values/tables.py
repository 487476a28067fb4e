"""Reading dataclasses, tuples, lists, sets and dicts.

xs[i - 1]                        i is at least 1; past the end it raises
xs[i - 1 if i > 0 else len(xs)]  Python would count a lower one from the end
item(xs, i)      d.get(key)      where the code looks for a nil
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build, conditions
from intopy.emit.build import offset
from intopy.languages.lua.emitters.typed.context import (
    Spelling,
    Typed,
    copy_of,
    is_path,
)
from intopy.languages.lua.emitters.typed.conversions import as_seen, fits
from intopy.languages.lua.emitters.typed.package import attribute_name
from intopy.languages.lua.emitters.typed.type_names import (
    at_run_time,
    classes_of,
    key_of,
    seen_by_mypy,
)
from intopy.languages.lua.emitters.typed.values import dynamic, lists, objects
from intopy.languages.lua.inferred.structures import Shape, Use, names_in
from intopy.languages.lua.inferred.types import (
    A_STRING,
    AN_INTEGER,
    DYNAMIC,
    INSTANCE,
    SCALAR,
    Type,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import (
    FALSE,
    FLOAT,
    INTEGER,
    NIL,
    NUMBER,
    TABLE,
    TRUE,
)

_CONTAINER_METHODS: Final = frozenset({*dir(list), *dir(set), *dir(dict)})


def shape_at(emitter: Spelling, node: ir.Index | ir.Store | ir.Append) -> Shape | None:
    """That of the table, if the operation has a typed form."""
    return None if node in emitter.types.dynamic else emitter.types[node.table].shape


def record_fields(shape: Shape) -> tuple[list[str], list[str]]:
    """Those that every constructor gives, and then the others."""
    listed = [names_in(each) or () for each in shape.constructors]
    required = [key for key in listed[0] if all(key in each for each in listed)]
    return required, [key for key in shape.names if key not in required]


def field_name(shape: Shape, key: str) -> str:
    """A field beside items must not hide a method of their container."""
    is_taken = shape.form != "record" and key.rstrip("_") in _CONTAINER_METHODS
    return f"{key}_" if is_taken else key


def stored_key(emitter: Spelling, node: ir.Expression, wanted: Type) -> ast.expr:
    """Lua refuses nil and NaN as keys, and keeps a whole float as an integer."""
    code = emitter.given(node, wanted)
    if code in emitter.checks.calls:
        emitter.checks.calls[code] = emitter.checks.calls[code]._replace(
            is_essential=True
        )
    if seen_by_mypy(wanted).is_dynamic and type(code) is not ast.Constant:
        return emitter.support("table_key", code)
    is_fraction = isinstance(node.constant, float) and node.constant % 1 > 0
    # A dynamic key has been checked against the table's, which may rule out a float.
    if emitter.types[node].may_be(FLOAT) and wanted.may_be(NUMBER) and not is_fraction:
        return emitter.support("table_key", code)
    return code


def index(emitter: Spelling, node: ir.Index) -> Typed:
    types, name = emitter.types, node.key.constant
    if node in types.arguments:
        return _argument(emitter, node)
    owner = types[node.table].only(INSTANCE | TABLE)
    if node not in types.dynamic and owner.instances and owner.shape:
        return _field_of_either(emitter, node, owner)
    if node not in types.dynamic and (found := objects.read(emitter, node)):
        return found
    shape = shape_at(emitter, node)
    if shape is None:
        return dynamic.index(emitter, node)
    if found_in := membership(emitter, node, 0):
        code = ast.IfExp(found_in, ast.Constant(True), ast.Constant(None))
        return as_seen(code, Type(TRUE | NIL))._replace(is_evident=False)
    table, form = emitter.used(node.table, TABLE), shape.form
    if isinstance(name, str) and name in shape.names:
        spelled = attribute_name(field_name(shape, name))
        return as_seen(build.attribute(table, spelled), shape.fields[name].type)
    if Use.DEFAULTED in shape.uses:
        key = emitter.given(node.key, shape.key.type)
        return as_seen(build.subscript(table, key), shape.item.type)
    if isinstance(name, int) and form == "tuple":
        return as_seen(
            build.subscript(table, ast.Constant(name - 1)), shape.fields[name].type
        )
    item, is_optional = seen_by_mypy(shape.item.type), node in types.optional
    if is_optional:
        item = item.optional()
    if Use.COUNTED in shape.uses and name == "n":
        return Typed(emitter.python("len", table), AN_INTEGER)
    if form == "list":
        read = _optional_item if is_optional else _item
        return Typed(read(emitter, table, node), item)
    is_comparable = _is_comparable(emitter, node.key, shape)
    if is_comparable and not is_optional:
        # A key of another kind is missing, which raises anyway.
        return Typed(
            build.subscript(table, emitter.given(node.key, shape.key.type)), item
        )
    key, is_exact = _key(emitter, node.key, shape)
    if not is_exact and is_comparable and is_path(key) and is_path(table):
        return Typed(_get_if_suitable(emitter, table, node, key), item, False)
    if not is_exact:
        return Typed(emitter.support("lookup", table, key), item.optional())
    if is_optional:
        return Typed(build.call(build.attribute(table, "get"), key), item)
    return Typed(build.subscript(table, key), item)


def _field_of_either(emitter: Spelling, node: ir.Index, owner: Type) -> Typed:
    """Of an instance, or of a record that stands in for one."""
    name = str(node.key.constant)
    code = build.attribute(emitter.given(node.table, owner), attribute_name(name))
    return as_seen(code, objects.field_type(emitter, owner, name))


def _get_if_suitable(
    emitter: Spelling, table: ast.expr, node: ir.Index, key: ast.expr
) -> ast.expr:
    """A key of another type than the dict's is missing."""
    shape, given = emitter.types[node.table].shape, emitter.types[node.key]
    assert shape is not None
    wanted, nothing = seen_by_mypy(shape.key.type), ast.Constant(None)
    classes = classes_of(emitter, wanted)
    if fits(given.present(), wanted):
        read = build.method_call(table, "get", emitter.given(node.key, wanted))
        return ast.IfExp(conditions.is_none(key), nothing, read)
    if classes is None or wanted.kinds & ~SCALAR:
        return emitter.support("lookup", table, key)
    read = build.method_call(table, "get", copy_of(key))
    return ast.IfExp(emitter.python("isinstance", key, classes), read, nothing)


def _argument(emitter: Spelling, node: ir.Index) -> Typed:
    if node is emitter.module.command_line:
        given = lists.command_line(emitter, emitter.types.has_text)
        rest = ast.Slice(ast.Constant(1), None, None)
        return Typed(build.subscript(given, rest), emitter.types[node], False)
    position = emitter.typed(node.key).code
    code = build.subscript(
        lists.command_line(emitter, emitter.types.has_text), position
    )
    if node not in emitter.types.optional:
        return Typed(code, A_STRING)
    count = emitter.python("len", lists.command_line(emitter, emitter.types.has_text))
    is_given = build.compare(count, ast.Gt(), position)
    return Typed(
        ast.IfExp(is_given, code, ast.Constant(None)), A_STRING.optional(), False
    )


def _key(emitter: Spelling, node: ir.Expression, shape: Shape) -> tuple[ast.expr, bool]:
    """A key to look for, and whether mypy sees that it has the type of the keys."""
    wanted, given = seen_by_mypy(shape.key.type), emitter.types[node]
    if (
        wanted.is_dynamic
        or given.kinds
        and not given.is_dynamic
        and fits(given, wanted)
    ):
        return emitter.given(node, wanted), True
    value = emitter.typed(node)
    if value.type.is_dynamic:
        declared = at_run_time(emitter, wanted)
        return emitter.support("as_key", value.code, declared), False
    if given.kinds and value.type.may_be(TRUE) and not given.may_be(TRUE):
        return emitter.convert(value, given), False
    return value.code, False


def _is_comparable(emitter: Spelling, node: ir.Expression, shape: Shape) -> bool:
    """Whether Python can look for a key that may have a wider type than the keys."""
    given, keys = emitter.types[node], shape.key.type
    if given.is_dynamic or keys.is_dynamic or keys.is_never or not fits(keys, given):
        return False
    is_hashable = given.shape is None or given.shape.form == "record"
    return is_hashable and not given.may_be(TRUE | FALSE | FLOAT)


def _is_entry(node: ir.Index, shape: Shape) -> bool:
    """Whether a read gives nil just when the container lacks its key."""
    return node.key.constant not in shape.names and Use.DEFAULTED not in shape.uses


def membership(emitter: Spelling, node: ir.Index, absent: int) -> ast.expr | None:
    """`key in table`, if that tells whether a read gives none of these kinds."""
    shape = shape_at(emitter, node)
    if shape is None or node in emitter.types.arguments or not _is_entry(node, shape):
        return None
    item = shape.item.type
    if shape.form == "list" and absent and not item.kinds & absent & ~NIL:
        return _is_inside(emitter, node)
    is_dict = (
        shape.form == "dict"
        and absent
        and item.kinds
        and not item.kinds & absent & ~NIL
    )
    if not (is_dict or shape.form == "set"):
        return None
    table = emitter.used(node.table, TABLE)
    key, is_exact = _key(emitter, node.key, shape)
    if (
        not (is_exact or _is_comparable(emitter, node.key, shape))
        or emitter.runs_code(node.key, node.table)
        and not node.table.is_stable
    ):
        return emitter.support("contains", table, key)
    return build.compare(key, ast.In(), table)


def _is_inside(emitter: Spelling, node: ir.Index) -> ast.expr | None:
    """Whether a list has a position."""
    key = emitter.types[node.key]
    if key.kinds != INTEGER or is_last(node) or emitter.runs_code(node.table, node.key):
        return None
    size = emitter.python("len", emitter.used(node.table, TABLE))
    return _is_up_to(emitter.given(node.key, AN_INTEGER), key, size)


def _is_up_to(code: ast.expr, key: Type, size: ast.expr) -> ast.expr:
    if key.low >= 1:
        return build.compare(code, ast.LtE(), size)
    return ast.Compare(ast.Constant(0), [ast.Lt(), ast.LtE()], [code, size])


def with_default(emitter: Spelling, node: ir.Choice) -> Typed | None:
    """`table.get(key, default)`."""
    left, wanted = node.left, emitter.types[node]
    if type(left) is not ir.Index or left in emitter.types.arguments:
        return None
    shape = shape_at(emitter, left)
    if not shape or shape.form != "dict" or not node.right.is_stable:
        return None
    if not _is_entry(left, shape):
        return None
    item, key = shape.item.type, emitter.types[left.key]
    if item.may_be(FALSE) or item.is_never or key_of(item) != key_of(wanted):
        return None
    if key.is_dynamic or key.is_never or not fits(key, seen_by_mypy(shape.key.type)):
        return None
    method = build.attribute(emitter.used(left.table, TABLE), "get")
    code = emitter.given(left.key, shape.key.type)
    return as_seen(build.call(method, code, emitter.given(node.right, item)), item)


def is_last(node: ir.Index | ir.Store) -> bool:
    """Whether the key is `#table`."""
    return type(node.key) is ir.Length and is_same(node.key.operand, node.table)


def is_same(one: ir.Expression, other: ir.Expression) -> bool:
    """Whether two expressions only read one variable, or one field of it."""
    if type(one) is ir.Index and type(other) is ir.Index:
        name = one.key.constant
        return (
            name is not None
            and name == other.key.constant
            and is_same(one.table, other.table)
        )
    return type(one) is ir.Read and type(other) is ir.Read and one.local is other.local


def position(emitter: Spelling, table: ast.expr, node: ir.Index | ir.Store) -> ast.expr:
    """Python's index for a key, or one that raises if the key is not in the list."""
    key = emitter.types[node.key].only(NUMBER)
    if is_last(node) and not emitter.runs_code(node.table):
        return build.constant(-1)
    if key.kinds != INTEGER:
        return emitter.support("offset", list_key(emitter, node.key))
    code = emitter.given(node.key, AN_INTEGER)
    if key.low >= 1:
        return offset(code, -1)
    lowered = offset(code, -1)
    if not (is_path(table) and _is_simple(code)):
        return emitter.support("offset", code)
    beyond = emitter.python("len", copy_of(table))
    is_inside = conditions.is_positive(code)
    if is_path(lowered):
        is_inside = build.compare(copy_of(lowered), ast.GtE(), ast.Constant(0))
    return ast.IfExp(is_inside, lowered, beyond)


def _is_simple(code: ast.expr) -> bool:
    if type(code) is ast.BinOp and isinstance(code.op, (ast.Add, ast.Sub)):
        return is_path(code.left) and type(code.right) is ast.Constant
    return is_path(code)


def list_key(emitter: Spelling, node: ir.Expression) -> ast.expr:
    """Any key of a list, for a helper that looks for whole numbers."""
    value = emitter.typed(node)
    return (
        emitter.convert(value, DYNAMIC)
        if value.type.may_be(TRUE | FALSE)
        else value.code
    )


def _item(emitter: Spelling, table: ast.expr, node: ir.Index) -> ast.expr:
    return build.subscript(table, position(emitter, table, node))


def _optional_item(emitter: Spelling, table: ast.expr, node: ir.Index) -> ast.expr:
    key, nothing = emitter.types[node.key], ast.Constant(None)
    if is_last(node) and is_path(table):
        return ast.IfExp(
            table, build.subscript(copy_of(table), build.constant(-1)), nothing
        )
    if key.kinds != INTEGER:
        return emitter.support("item", table, list_key(emitter, node.key))
    code = emitter.given(node.key, AN_INTEGER)
    is_plain = is_path(table) and (_is_simple(code) or type(code) is ast.Constant)
    if not is_plain or key.high < 1:
        return emitter.support("item", table, code)
    inside = _is_up_to(code, key, emitter.python("len", table))
    return ast.IfExp(inside, build.subscript(copy_of(table), offset(code, -1)), nothing)
