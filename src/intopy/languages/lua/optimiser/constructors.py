"""Table constructors.

Records of one shape share a class, so CPython stores their fields compactly:

    point = blank(X_Y)
    point.x = 1.0
    if y is not None:
        point.y = y
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.optimiser import expressions
from intopy.languages.lua.optimiser.context import (
    Optimiser,
    Term,
    all_of,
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


def fill(
    optimiser: Optimiser, blank: ast.expr, names: tuple[str, ...], values: list[Term]
) -> ast.expr:
    table = optimiser.save(Term(blank)).node
    for name, value in zip(names, values, strict=True):
        store = build.assign(stored(build.attribute(table, name)), value.node)
        tests = unless_nil(value)
        optimiser.emit(ast.If(all_of(tests), [store], []) if tests else store)
    return table


def _new_table(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    if is_record(optimiser, node):
        names = field_names(node)
        values = expressions.atoms(optimiser, (k.value for k in node.keywords))
        blank = build.call(optimiser.inline("blank"), shape(optimiser, names))
        return fill(optimiser, blank, names, values) if names else blank
    if not node.keywords and type(node.args[-1]) is ast.Starred:
        items = expressions.terms(optimiser, node.args)
        array = ast.List(
            [ast.Constant(None), *(item.node for item in items)], build.LOAD
        )
        return build.call(optimiser.inline("listed"), array)
    if node.keywords or len(node.args) > _MAX_ITEMS:
        return expressions.in_place(optimiser, node)
    items = expressions.atoms(optimiser, node.args)
    array = ast.List([ast.Constant(None), *(item.node for item in items)], build.LOAD)
    fast = build.call(optimiser.inline("dense"), array, ast.Constant(len(items)))
    tests = unless_nil(items[0]) + (unless_nil(items[-1]) if len(items) > 1 else [])
    return when(tests, fast, optimiser.slow(node, "new_table", *items))


EXPANSIONS: Final = {"new_table": _new_table}
