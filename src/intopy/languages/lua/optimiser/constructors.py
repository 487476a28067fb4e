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
from collections.abc import Sequence
from typing import Final

from intopy.emit import build
from intopy.languages.lua.optimiser import expressions
from intopy.languages.lua.optimiser.context import Optimiser, Term, unless_nil
from intopy.languages.lua.optimiser.pieces import all_of, at, opposite, stored

MAX_FIELDS: Final = 28
_MAX_ITEMS: Final = 16


def is_record(optimiser: Optimiser, node: ast.expr) -> bool:
    return (
        optimiser.helper_name(node) == "new_table"
        and type(node) is ast.Call
        and not node.args
        and len(node.keywords) <= MAX_FIELDS
    )


def field_names(node: ast.Call) -> tuple[str, ...]:
    return tuple(keyword.arg or "" for keyword in node.keywords)


def shape(optimiser: Optimiser, names: tuple[str, ...]) -> ast.expr:
    hint = "_".join(names[:3]).upper() + "_SHAPE" if names else "Plain"
    return optimiser.of_state(hint, "record_class", *names)


def blank(
    optimiser: Optimiser,
    table: ast.Name,
    kind: ast.expr,
    metatable: ast.expr,
    items: Sequence[Term] = (),
) -> list[ast.stmt]:
    """Neither the first item nor the last may be nil."""
    slots = {
        "array_": _array(items) if items else optimiser.inline("NO_ITEMS"),
        "size_": ast.Constant(len(items)),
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


def _array(items: Sequence[Term]) -> ast.expr:
    return ast.List([ast.Constant(None), *(item.node for item in items)], build.LOAD)


def fill(
    optimiser: Optimiser, table: ast.expr, names: tuple[str, ...], values: list[Term]
) -> None:
    for name, value in zip(names, values, strict=True):
        store = build.assign(stored(build.attribute(table, name)), value.node)
        tests = unless_nil(value)
        optimiser.emit(ast.If(all_of(tests), [store], []) if tests else store)


def _new_table(optimiser: Optimiser, node: ast.Call) -> Term:
    if is_record(optimiser, node):
        names = field_names(node)
        values = expressions.atoms(optimiser, (k.value for k in node.keywords))
        table = optimiser.home_of(node)
        optimiser.out.statements += blank(
            optimiser, table, shape(optimiser, names), ast.Constant(None)
        )
        fill(optimiser, table, names, values)
        return Term(table, True, form="safe")
    if not node.keywords and type(node.args[-1]) is ast.Starred:
        items = expressions.terms(optimiser, node.args)
        return Term(build.call(optimiser.inline("table_from_array"), _array(items)))
    if node.keywords or len(node.args) > _MAX_ITEMS:
        return expressions.in_place(optimiser, node)
    items = expressions.atoms(optimiser, node.args)
    table, plain = optimiser.home_of(node), shape(optimiser, ())
    made = blank(optimiser, table, plain, ast.Constant(None), items)
    tests = unless_nil(items[0]) + (unless_nil(items[-1]) if len(items) > 1 else [])
    if tests:
        holed = build.call(optimiser.inline("table_from_array"), _array(items))
        is_holed = opposite(all_of(tests))
        made = [ast.If(is_holed, [build.assign(table.id, holed)], made)]
    optimiser.out.statements += made
    return Term(table, True, form="safe")


REDUCTIONS: Final = {"new_table": _new_table}
