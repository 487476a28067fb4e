"""Long lists of constants, to which black would give a line for each item.

[0] * 16          [*(1, 2, 3, 4), *(5, 6, 7, 8), ...]
"""

from __future__ import annotations

import ast
from itertools import takewhile
from typing import Final

from intopy.emit import build
from intopy.emit.comments import attached_comments
from intopy.emit.idioms.context import Facts
from intopy.emit.literals import LINE_LENGTH
from intopy.emit.unparsing import unparse
from intopy.emit.walking import is_same_code, walk

_FEWEST_REPEATS: Final = 6
_FEWEST_IN_ROWS: Final = 16
# What a row may take, within two levels of indentation and its own brackets.
_ROW_WIDTH: Final = LINE_LENGTH - len("        *(),")
# Tables of numbers are mostly laid out in one of these.
_ROW_LENGTHS: Final = (16, 10, 8, 6, 5, 4, 3, 2)


def compact(node: ast.List) -> ast.expr:
    items = node.elts
    is_plain = all(map(is_literal, items)) and not attached_comments(node)
    if len(items) < _FEWEST_REPEATS or not is_plain:
        return node
    repeats = len([*takewhile(lambda it: is_same_code(it, items[-1]), reversed(items))])
    if repeats == len(items):
        return repeated(items[-1], ast.Constant(repeats))
    widths = [
        len(unparse(ast.Module([ast.Expr(build.starred(it))], []))) for it in items
    ]
    if len(items) < _FEWEST_IN_ROWS or sum(widths) + len(items) <= _ROW_WIDTH:
        return node
    for length in _ROW_LENGTHS:
        starts = range(0, len(items), length)
        if all(
            sum(widths[at : at + length]) + length - 2 <= _ROW_WIDTH for at in starts
        ):
            rows = [items[at : at + length] for at in starts]
            node.elts = [
                build.starred(build.tuple_of(row)) if row[1:] else row[0]
                for row in rows
            ]
            break
    return node


def numbered(node: ast.Dict, facts: Facts) -> ast.expr:
    """For a dict of constants whose keys count from 1."""
    keys = [each.value if type(each) is ast.Constant else None for each in node.keys]
    if (
        len(keys) < _FEWEST_REPEATS
        or keys != [*range(1, len(keys) + 1)]
        or not all(map(is_literal, node.values))
        or attached_comments(node)
    ):
        return node
    items = compact(ast.List(node.values, build.LOAD))
    pairs = build.call(facts.builtin("enumerate"), items, ast.Constant(1))
    return build.call(facts.builtin("dict"), pairs)


def repeated(item: ast.expr, count: ast.expr) -> ast.expr:
    return ast.BinOp(ast.List([item], build.LOAD), ast.Mult(), count)


def is_literal(node: ast.expr) -> bool:
    """Whether it is a constant, or arithmetic on constants."""
    return all(
        isinstance(it, (ast.BinOp, ast.Constant, ast.UnaryOp)) for it in walk([node])
    )
