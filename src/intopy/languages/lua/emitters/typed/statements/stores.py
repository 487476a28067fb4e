"""Storing into fields, lists, sets and dicts."""

from __future__ import annotations

import ast
from dataclasses import replace

from intopy.emit import build, conditions
from intopy.emit.build import offset
from intopy.languages.lua.emitters.typed import type_names
from intopy.languages.lua.emitters.typed.context import Spelling
from intopy.languages.lua.emitters.typed.package import attribute_name
from intopy.languages.lua.emitters.typed.statements import variables
from intopy.languages.lua.emitters.typed.type_names import key_of, seen_by_mypy
from intopy.languages.lua.emitters.typed.values import dynamic, objects, tables
from intopy.languages.lua.inferred.structures import Shape, Use
from intopy.languages.lua.inferred.types import AN_INTEGER, CLASS, INSTANCE, Type
from intopy.languages.lua.inferred.typing import ListStore
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import temporary
from intopy.languages.lua.ir.walking import subexpressions
from intopy.languages.lua.types.lattice import FALSY, INTEGER, NIL, TABLE


def is_constant(emitter: Spelling, node: ir.Expression) -> bool:
    """Whether it has the same value later, as a field that never changes has."""
    types = emitter.types
    if (
        type(node) is not ir.Index
        or node in types.dynamic
        or emitter.scope.is_initialiser
    ):
        return node.is_stable
    owner, name = types[node.table], node.key.constant
    shape = owner.shape
    if shape is not None and (shape.form != "record" or Use.ESCAPED in shape.uses):
        return False
    family = (each for cls in owner.instances for each in types.layouts[cls].family)
    return (
        isinstance(name, str)
        and name not in types.changing_fields
        and owner.is_only(TABLE | INSTANCE)
        and not any(types.layouts[each].is_escaped for each in family)
        and is_constant(emitter, node.table)
    )


def saved(emitter: Spelling, node: ir.Expression, hint: str) -> ir.Expression:
    """Evaluates an expression now, unless it has the same value later."""
    if is_constant(emitter, node):
        return node
    held, types = temporary(hint), emitter.types
    types.types[held] = types.slot_of(held).type = types[node]
    variables.save(emitter, ir.Save(emitter.line, held, node, True))
    return held


def store(emitter: Spelling, node: ir.Store) -> None:
    types, name = emitter.types, node.key.constant
    owner = types[node.table].only(INSTANCE | CLASS)
    shape = tables.shape_at(emitter, node)
    if node in types.dynamic or not (shape or owner.kinds):
        return dynamic.store(emitter, node, emitter.value(node.value))
    match node.value:
        case ir.Choice(is_and=False, left=ir.Index() as old, right=new) if (
            _is_same_field(old, node)
            and not emitter.runs_code(old)
            and types[old].may_be(FALSY)
            and not (shape and shape.form == "list")
        ):
            is_missing = build.negation(emitter.condition(old))
            with emitter.capturing() as body:
                store(emitter, replace(node, value=new))
            return emitter.emit(ast.If(is_missing, body, []))
    how = types.list_stores.get(node, "any")
    is_append = bool(shape and shape.form == "list") and _is_append(emitter, node)
    if not is_append and emitter.runs_code(node.table, node.key, node.value):
        node = _in_order(emitter, node)
    if shape is None:
        return _store_member(emitter, node, owner, str(name))
    if name in shape.names:
        table = emitter.used(node.table, TABLE)
        spelled = attribute_name(tables.field_name(shape, str(name)))
        target = ast.Attribute(table, spelled, build.STORE)
        return variables.assign_to(
            emitter, target, node.value, shape.fields[str(name)].type
        )
    if is_append:
        return append_to(emitter, node.table, node.value, shape)
    if shape.form == "list":
        return _store_item(emitter, node, shape, how)
    return _store_entry(emitter, node, shape)


def _is_same_field(read: ir.Index, node: ir.Store) -> bool:
    name = read.key.constant
    is_same_key = name is not None and name == node.key.constant
    return tables.is_same(read.table, node.table) and (
        is_same_key or tables.is_same(read.key, node.key)
    )


def _in_order(emitter: Spelling, node: ir.Store) -> ir.Store:
    """Makes the order of evaluation free: Python's differs from one form to another."""
    if node.order == "value_first":
        return replace(node, value=saved(emitter, node.value, "value"))
    if node.order == "any":
        return node
    table = saved(emitter, node.table, "owner")
    return replace(node, table=table, key=saved(emitter, node.key, "key"))


def _is_append(emitter: Spelling, node: ir.Store) -> bool:
    if emitter.types.list_stores.get(node) in ("fill", "backfill"):
        return not emitter.types[node.value].may_be(NIL)
    key = node.key.operand if type(node.key) is ir.Wrap else node.key
    match key:
        case ir.Arithmetic(operands=[ir.Length() as size, ir.Constant(value=int(1))]):
            return (
                key.operator.symbol == "+"
                and tables.is_same(size.operand, node.table)
                and not emitter.runs_code(node.table)
                and (
                    node in emitter.types.safe_appends
                    and is_constant(emitter, node.table)
                    or not emitter.runs_code(node.value)
                )
            )
    return False


def _store_member(emitter: Spelling, node: ir.Store, owner: Type, name: str) -> None:
    layouts, declared = emitter.types.layouts, objects.field_type(emitter, owner, name)
    family = [it for cls in owner.instances for it in layouts[cls].family]
    if any(name in base.attributes for cls in family for base in cls.ancestry):
        # After a nil, Lua would find the class's value again.
        if emitter.types[node.value].may_be(NIL) and not owner.classes:
            node = replace(node, table=saved(emitter, node.table, "owner"))
            return _store_or_clear(emitter, node, owner, name)
        declared = declared if declared.is_dynamic else declared.present()
    target = ast.Attribute(
        emitter.given(node.table, owner), attribute_name(name), build.STORE
    )
    scope, table = emitter.scope, node.table
    is_own = (
        type(table) is ir.Read and table.local in emitter.frame.function.parameters[:1]
    )
    if not (is_own and name in scope.undeclared_fields):
        return variables.assign_to(emitter, target, node.value, declared)
    scope.undeclared_fields -= {name}
    value = emitter.typed(node.value)
    code = emitter.convert(value, declared)
    if value.is_evident and key_of(value.type) == key_of(declared):
        return emitter.emit(build.assign(target, code))
    return emitter.emit(
        ast.AnnAssign(target, type_names.annotation(emitter, declared), code, 0)
    )


def _store_or_clear(emitter: Spelling, node: ir.Store, owner: Type, name: str) -> None:
    instance, spelled = emitter.given(node.table, owner), attribute_name(name)
    own = build.attribute(emitter.python("vars", instance), "pop")
    clear = ast.Expr(build.call(own, ast.Constant(spelled), ast.Constant(None)))
    if type(node.value) is ir.Constant:
        return emitter.emit(clear)
    declared = objects.field_type(emitter, owner, name)
    first, again = emitter.twice(emitter.given(node.value, declared))
    target = ast.Attribute(emitter.given(node.table, owner), spelled, build.STORE)
    test = build.compare(first, ast.Is(), ast.Constant(None))
    return emitter.emit(ast.If(test, [clear], [build.assign(target, again)]))


def _store_item(
    emitter: Spelling, node: ir.Store, shape: Shape, how: ListStore
) -> None:
    value, item = emitter.types[node.value], shape.item.type
    table = emitter.used(node.table, TABLE)
    is_checkable = emitter.types[node.key].kinds == INTEGER and not emitter.runs_code(
        node.table, node.key, node.value
    )
    if value.kinds == NIL and node.value.is_stable and tables.is_last(node):
        end = ast.Slice(build.constant(-1), None, None)
        emitter.emit(ast.Delete([ast.Subscript(table, end, ast.Del())]))
    elif how == "append" and is_checkable and not value.may_be(NIL):
        last = offset(emitter.given(node.key, AN_INTEGER), -1)
        is_next = build.compare(emitter.python("len", table), ast.Eq(), last)
        emitter.emit(ast.Assert(is_next, None))
        append_to(emitter, node.table, node.value, shape)
    elif how == "overwrite" and value.kinds and not value.may_be(NIL):
        target = ast.Subscript(
            table, tables.position(emitter, table, node), build.STORE
        )
        variables.assign_to(emitter, target, node.value, item)
    else:
        key = tables.list_key(emitter, node.key)
        code = emitter.given(node.value, seen_by_mypy(item).optional())
        emitter.emit(ast.Expr(emitter.support("put", table, key, code)))


def _store_entry(emitter: Spelling, node: ir.Store, shape: Shape) -> None:
    stored, item = emitter.types[node.value], seen_by_mypy(shape.item.type)
    is_set, may_remove = shape.form == "set", stored.may_be(NIL) or stored.is_never
    if (
        may_remove
        and stored.kinds != NIL
        or not node.value.is_stable
        and (is_set or may_remove)
    ):
        table, key = node.table, node.key
        if emitter.runs_code(table, key, node.value):
            table, key = saved(emitter, table, "owner"), saved(emitter, key, "key")
        node = replace(
            node, table=table, key=key, value=saved(emitter, node.value, "value")
        )

    def operands() -> tuple[ast.expr, ast.expr]:
        return emitter.used(node.table, TABLE), tables.stored_key(
            emitter, node.key, shape.key.type
        )

    def add() -> None:
        table, key = operands()
        if is_set:
            emitter.emit(ast.Expr(build.call(build.attribute(table, "add"), key)))
        else:
            variables.assign_to(
                emitter, ast.Subscript(table, key, build.STORE), node.value, item
            )

    def remove() -> None:
        table, key = operands()
        method = build.attribute(table, "discard" if is_set else "pop")
        emitter.emit(
            ast.Expr(build.call(method, key, *[ast.Constant(None)] * (not is_set)))
        )

    if not may_remove or stored.kinds == NIL:
        return remove() if may_remove else add()
    is_nil = conditions.is_none(emitter.typed(node.value).code)
    return emitter.emit(
        ast.If(is_nil, emitter.out.capture(remove)[0], emitter.out.capture(add)[0])
    )


def append_to(
    emitter: Spelling, table: ir.Expression, value: ir.Expression, shape: Shape
) -> None:
    """A nil leaves the list as it is."""
    may_be_nil = emitter.types[value].may_be(NIL)
    if may_be_nil and not value.is_stable:
        table, value = saved(emitter, table, "items"), saved(emitter, value, "item")
    method = build.attribute(emitter.used(table, TABLE), "append")
    call = ast.Expr(build.call(method, emitter.given(value, shape.item.type)))
    if not may_be_nil:
        emitter.emit(call)
    elif emitter.types[value].kinds != NIL:
        emitter.emit(
            ast.If(conditions.is_not_none(emitter.typed(value).code), [call], [])
        )


def append(emitter: Spelling, node: ir.Append) -> None:
    if shape := tables.shape_at(emitter, node):
        append_to(emitter, node.table, node.value, shape)
    else:
        emitter.emit(
            ast.Expr(dynamic.operation(emitter, "append", node.table, node.value).code)
        )


def store_many(emitter: Spelling, node: ir.StoreMany) -> None:
    """One by one. A value is saved only if an earlier store may change it."""
    stores, names = node.stores, {each.key.constant for each in node.stores}
    is_plain = all(isinstance(name, str) for name in names) and not any(
        each in emitter.types.dynamic for each in stores
    )
    if is_plain and len(names) == len(stores):
        stores = sorted(stores, key=lambda each: each.span or ())
    values = [each.value for each in stores]
    reads = [
        it.key.constant for it in subexpressions(values[1:]) if type(it) is ir.Index
    ]
    if (
        not is_plain
        or emitter.runs_code(*values[1:])
        or names.intersection(reads)
        or None in reads
    ):
        for each in stores if emitter.runs_code(*values) else stores[1:]:
            each.value = saved(emitter, each.value, "value")
    for each in stores:
        store(emitter, each)
