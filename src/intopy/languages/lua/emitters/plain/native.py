"""The tables that are Python's own lists, dicts and objects.

[1, 2]     items[i - 1]    item_at(items, i)    items.append(x)    enumerate(items, 1)
{"a": 1}   entries.get(key)                     entries[key] = x   entries.items()
Point(x=1)                 point.x              present(point).x
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.emit.build import offset
from intopy.languages.lua.emitters.plain.context import Emitter
from intopy.languages.lua.ir import building, native
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.forms import Form
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.types.lattice import NIL, Type

NATIVE: Final = "intopy.runtime.lua.native"


def helper(emitter: Emitter, name: str, *arguments: ast.expr) -> ast.Call:
    return build.call(emitter.imports.use(NATIVE, name), *arguments)


def present(emitter: Emitter, form: Form, code: ast.expr) -> ast.Call:
    """mypy may have narrowed a record to None, and so must be told its class."""
    is_told = form.container == "record" and emitter.annotation(form.kind) is not None
    return helper(emitter, "present", code, *[build.name(form.name)] * is_told)


def record_class(emitter: Emitter, form: Form) -> ast.Name:
    names = [*map(ast.Constant, [form.name, *form.attributes])]
    return emitter.constant(
        form, form.name, lambda: helper(emitter, "slotted_record", *names)
    )


def new(emitter: Emitter, node: native.New, codes: list[ast.expr]) -> ast.expr:
    form = node.form
    if form.container != "record":
        return container(emitter, node, codes)
    given = dict(zip(node.names, codes, strict=True))
    given |= {name: ast.Constant(None) for name in form.attributes if name not in given}
    call = helper(emitter, "filled", build.call(record_class(emitter, form)))
    call.keywords += map(ast.keyword, given, given.values())
    return call


def container(
    emitter: Emitter, node: native.New, codes: list[ast.expr]
) -> ast.List | ast.Dict:
    pairs = zip(node.values, codes, strict=True)
    codes = [emitter.held_as(value, code, node.form.item) for value, code in pairs]
    if node.form.container == "list":
        return ast.List(codes, build.LOAD)
    return ast.Dict([emitter.value(building.string(it)) for it in node.names], codes)


def _subject(
    emitter: Emitter, form: Form, node: ir.Expression, code: ast.expr
) -> ast.expr:
    if emitter.is_indexable(node):
        return emitter.held_as(node, code, Type(form.kind))
    return present(emitter, form, code)


def attribute(
    emitter: Emitter, node: native.Attribute, codes: list[ast.expr]
) -> ast.Attribute:
    record = _subject(emitter, node.form, node.record, codes[0])
    return emitter.mark(build.attribute(record, node.name), node.site)


def _subscript(
    emitter: Emitter, node: native.Item, codes: list[ast.expr]
) -> ast.Subscript:
    owner = _subject(emitter, node.form, node.container, codes[0])
    key = emitter.held_as(node.key, codes[1], node.key.type)
    key = offset(key, -1) if node.form.container == "list" else key
    return emitter.mark(build.subscript(owner, key), node.site)


def item(emitter: Emitter, node: native.Item, codes: list[ast.expr]) -> ast.expr:
    if node.is_present:
        return _subscript(emitter, node, codes)
    table, is_dict = node.container, node.form.container == "dict"
    key = emitter.held_as(node.key, codes[1], node.key.type)
    if is_dict and not table.type.may_be(NIL):
        return build.method_call(
            emitter.held_as(table, codes[0], table.type), "get", key
        )
    call = helper(emitter, "entry_at" if is_dict else "item_at", codes[0], key)
    return emitter.mark(call, node.site)


def operation(
    emitter: Emitter, node: native.Operation, codes: list[ast.expr]
) -> ast.expr:
    parts = zip(node.operands, codes, node.parameters, strict=True)
    first, *others = [emitter.held_as(*part) for part in parts]
    if node.callee == "builtin":
        return build.call(build.name(node.name), first)
    if node.callee == "method":
        return build.method_call(first, node.name, *others)
    return emitter.mark(helper(emitter, node.name, first, *others), node.site)


def walk(emitter: Emitter, node: ir.Walk, codes: list[ast.expr]) -> ast.expr:
    table = node.container
    code = emitter.held_as(table, codes[0], table.type)
    if node.form.container == "dict":
        if not node.is_undisturbed:
            return helper(emitter, "entries_in", code)
        method = "items" if node.gives == "both" else "values"
        return code if node.gives == "keys" else build.method_call(code, method)
    if table.type.may_be(NIL):
        code = emitter.mark(helper(emitter, "items_in", code), node.site)
    if node.gives == "values":
        return code
    return build.call(emitter.builtin("enumerate"), code, ast.Constant(1))


def target_of(
    emitter: Emitter, node: native.Attribute | native.Item, codes: list[ast.expr]
) -> ast.expr:
    place: ast.Attribute | ast.Subscript
    if isinstance(node, native.Attribute):
        place = attribute(emitter, node, codes)
    else:
        place = _subscript(emitter, node, codes)
    place.ctx = build.STORE
    return place


def assign(emitter: Emitter, statement: native.Assign, codes: list[ast.expr]) -> None:
    """`codes` are those of the values, and then of each target's operands."""
    remaining = iter(codes)
    values = [
        emitter.held_as(value, next(remaining), target.type)
        for target, value in zip(statement.targets, statement.values, strict=True)
    ]
    places = [
        target_of(emitter, target, [next(remaining) for _ in operands(target)])
        for target in statement.targets
    ]
    value = values[0] if len(values) == 1 else build.tuple_of(values)
    match places, value:
        case [ast.Attribute(ast.Name(owner), name) as place], ast.BinOp(
            ast.Attribute(ast.Name(same), read), operator, right
        ) if (owner, name) == (same, read) and statement.values[0].effect == ir.PURE:
            emitter.emit(ast.AugAssign(place, operator, right))
        case _:
            emitter.emit(build.assign(build.targets(places), value))
