"""Exchanging two items of an array, with one test of each key.

    held = t[i]
    t[i] = t[j]
    t[j] = held

`t[i], t[j] = t[j], t[i]` is lowered to the same three statements.
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.optimiser import formulas, logic, tables
from intopy.languages.lua.optimiser.context import Optimiser, Term
from intopy.languages.lua.optimiser.pieces import all_of, is_not_nil, stored

LENGTH: Final = 3


def expand(optimiser: Optimiser, block: list[ast.stmt], start: int) -> bool:
    """Whether the statements from here are a swap, which it has then emitted."""
    statements = block[start : start + LENGTH]
    match statements:
        case [
            ast.Assign([ast.Name(held)], ast.Subscript() as first),
            ast.Assign([ast.Subscript() as replaced], ast.Subscript() as second),
            ast.Assign([ast.Subscript() as restored], ast.Name(again)),
        ] if (
            held == again and optimiser.expands
        ):
            items = [
                _item(optimiser, node) for node in (first, replaced, second, restored)
            ]
        case _:
            return False
    names = [[part.id for part in item] for item in items]
    if not all(names) or names[0] != names[1] or names[2] != names[3]:
        return False
    if names[0][0] != names[2][0] or held in names[0] + names[2]:
        return False
    table = optimiser.describe(items[0][0])
    keys = [optimiser.describe(item[1]) for item in items[::2]]
    if not all(map(tables.may_be_in_array, keys)):
        return False
    _swap(optimiser, table, keys, held, statements)
    optimiser.scope.views.pop(held, None)
    return True


def _item(optimiser: Optimiser, node: ast.Subscript) -> list[ast.Name]:
    """The table and the key, if both are variables."""
    table, key = tables.unviewed(optimiser, node.value), node.slice
    if node in optimiser.hints.accesses and type(table) is type(key) is ast.Name:
        return [part for part in (table, key) if type(part) is ast.Name]
    return []


def _swap(
    optimiser: Optimiser, table: Term, keys: list[Term], held: str, slow: list[ast.stmt]
) -> None:
    array, one, other, is_direct = (build.name(optimiser.temporary()) for _ in range(4))
    tests: list[ast.expr] = []
    for key in keys:
        tests += tables.is_in_array(
            optimiser, table.node, formulas.Unchecked(key, [], [])
        )
    source: ast.expr = ast.NamedExpr(
        build.target(array.id), build.attribute(table.node, "array_")
    )
    for key, value in zip(keys, (one, other), strict=True):
        item = build.subscript(source, key.node)
        tests.append(is_not_nil(ast.NamedExpr(build.target(value.id), item)))
        source = array
    optimiser.attempt(
        [build.assign(is_direct.id, logic.by_jumps(all_of(tests)))],
        "SPECULATION_ERRORS",
        build.assign(is_direct.id, ast.Constant(False)),
    )
    fast = [
        build.assign(stored(build.subscript(array, keys[0].node)), other),
        build.assign(stored(build.subscript(array, keys[1].node)), one),
        build.assign(held, one),
    ]
    optimiser.emit(ast.If(is_direct, fast, slow))
