"""Table constructors.

Records of one shape share a class, so CPython stores their fields compactly:

    point = X_Y_SHAPE()
    ...  # its slots
    point.x = 1.0
    if y is not None:
        point.y = y
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.optimiser import calls, expressions
from intopy.languages.lua.optimiser.context import (
    Optimiser,
    Term,
    all_of,
    at,
    is_nil,
    is_not_nil,
    stored,
    unless_nil,
    when,
)

_MAX_FIELDS: Final = 28
_MAX_ITEMS: Final = 16


def is_record(optimiser: Optimiser, node: ast.expr) -> bool:
    return (
        optimiser.helper_name(node) == "new_table"
        and type(node) is ast.Call
        and not node.args
        and len(node.keywords) <= _MAX_FIELDS
    )


def field_names(node: ast.Call) -> tuple[str, ...]:
    return tuple(keyword.arg or "" for keyword in node.keywords)


def shape(optimiser: Optimiser, names: tuple[str, ...]) -> ast.expr:
    if not names:
        return optimiser.inline("Plain")
    if names not in optimiser.shapes:
        name = optimiser.shapes[names] = optimiser.names.invent(
            "_".join(names[:3]).upper() + "_SHAPE"
        )
        made = build.call(optimiser.inline("shape_of"), *map(ast.Constant, names))
        optimiser.prelude.append(build.assign(name, made))
    return build.name(optimiser.shapes[names])


def _blank(
    optimiser: Optimiser, table: ast.Name, kind: ast.expr, metatable: ast.expr
) -> list[ast.stmt]:
    slots = {
        "array_": optimiser.inline("NO_ITEMS"),
        "size_": ast.Constant(0),
        "hash_": optimiser.inline("NO_ENTRIES"),
        "meta_": metatable,
    }
    return [
        at(optimiser.origin, build.assign(table.id, build.call(kind))),
        *(
            build.assign(stored(build.attribute(table, name)), value)
            for name, value in slots.items()
        ),
    ]


def _fill(
    optimiser: Optimiser, table: ast.expr, names: tuple[str, ...], values: list[Term]
) -> None:
    for name, value in zip(names, values, strict=True):
        store = build.assign(stored(build.attribute(table, name)), value.node)
        tests = unless_nil(value)
        optimiser.emit(ast.If(all_of(tests), [store], []) if tests else store)


def new_instance(optimiser: Optimiser, call: calls.Call) -> ast.expr:
    """`setmetatable({...}, metatable)`: the table starts out in its final class."""
    record, metatable = call.arguments
    assert type(record) is ast.Call
    names = field_names(record)
    sources = [call.function, *(field.value for field in record.keywords), metatable]
    function, *values, meta = expressions.atoms(optimiser, sources)
    meta = optimiser.variable(meta)
    tests: list[ast.expr] = [build.attribute(meta.node, "hash_")]
    if call.function not in optimiser.hints.library:
        original = optimiser.member("setmetatable")
        function = optimiser.variable(function)
        tests.insert(0, build.compare(function.node, ast.Is(), original))
    watch = build.attribute(meta.node, "watch_")
    kind, table = (build.name(optimiser.temporary()) for _ in range(2))
    found = when(
        tests, build.attribute(watch, "ordinary_instances"), ast.Constant(None)
    )
    optimiser.attempt(
        [build.assign(kind.id, found)],
        "AttributeError",
        build.assign(kind.id, ast.Constant(None)),
    )
    plain = build.call(optimiser.inline("blank"), shape(optimiser, names))
    instance = _blank(optimiser, table, kind, meta.node)
    optimiser.emit(ast.If(is_nil(kind), [build.assign(table.id, plain)], instance))
    _fill(optimiser, table, names, values)
    slow = calls.written(optimiser, call, function.node, [table, meta.node])
    return ast.IfExp(is_not_nil(kind), table, slow)


def _new_table(optimiser: Optimiser, node: ast.Call) -> Term:
    if is_record(optimiser, node):
        names = field_names(node)
        values = expressions.atoms(optimiser, (k.value for k in node.keywords))
        table = build.name(optimiser.temporary())
        optimiser.out.statements += _blank(
            optimiser, table, shape(optimiser, names), ast.Constant(None)
        )
        _fill(optimiser, table, names, values)
        return Term(table, True, form="safe")
    if not node.keywords and type(node.args[-1]) is ast.Starred:
        items = expressions.terms(optimiser, node.args)
        array = ast.List(
            [ast.Constant(None), *(item.node for item in items)], build.LOAD
        )
        return Term(build.call(optimiser.inline("listed"), array))
    if node.keywords or len(node.args) > _MAX_ITEMS:
        return expressions.in_place(optimiser, node)
    items = expressions.atoms(optimiser, node.args)
    array = ast.List([ast.Constant(None), *(item.node for item in items)], build.LOAD)
    fast = build.call(optimiser.inline("dense"), array, ast.Constant(len(items)))
    tests = unless_nil(items[0]) + (unless_nil(items[-1]) if len(items) > 1 else [])
    return Term(when(tests, fast, optimiser.slow(node, "new_table", *items)))


REDUCTIONS: Final = {"new_table": _new_table}
