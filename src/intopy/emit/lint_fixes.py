"""Rewrites that change no meaning, for what ruff's default rules would report."""

from __future__ import annotations

import ast
from functools import reduce
from itertools import groupby
from typing import Final

from intopy.emit import build
from intopy.emit.comments import (
    attached_comments,
    is_comment,
    is_empty_comment,
)
from intopy.emit.unused_names import mark_unused_unpacked

# A longer chain of `+` would nest too deeply for some tools.
_MOST_PIECES: Final = 40


def fix_lints(module: ast.Module) -> None:
    """Some nodes lose their site, so the module must not get a position map."""
    mark_unused_unpacked(module)
    for node in reversed(list(ast.walk(module))):
        for name, value in ast.iter_fields(node):
            if isinstance(value, ast.Call):
                setattr(node, name, _without_join(value))
            elif isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                is_elif = name == "orelse" and len(value) == 1
                value[:] = _fixed_block(value, is_elif)
            elif isinstance(value, list):
                _replace_joins(node, value)
        for key, comments in attached_comments(node).items():
            if not "".join(comments.above).strip():
                attached_comments(node)[key] = comments._replace(above=[])


def _fixed_block(block: list[ast.stmt], is_elif: bool) -> list[ast.stmt]:
    fixed: list[ast.stmt] = []
    for _, found in groupby(block, _is_comment_line):
        statements = list(found)
        if not all(map(is_empty_comment, statements)):
            for statement in statements:
                fixed += _with_one_if(statement, is_elif)
    return fixed or [ast.Pass()]


def _is_comment_line(statement: ast.stmt) -> bool:
    return is_empty_comment(statement) or (
        is_comment(statement) and ast.unparse(statement).startswith("# ")
    )


def _with_one_if(outer: ast.stmt, is_elif: bool) -> list[ast.stmt]:
    """Joins an `if` to one that is all of its body."""
    match outer:
        case ast.If(test, [*comments, ast.If(orelse=[]) as inner], []) if all(
            map(_is_comment_line, comments)
        ) and not (comments and is_elif):
            outer.test = build.boolean_chain(build.AND, test, inner.test)
            outer.body = inner.body
            return [*comments, outer]
    return [outer]


def _replace_joins(parent: ast.AST, items: list[object]) -> None:
    comments = attached_comments(parent)
    for position, item in enumerate(items):
        if isinstance(item, ast.Call) and item not in comments:
            items[position] = _without_join(item)


def _without_join(call: ast.Call) -> ast.expr:
    """`"".join` of literals, as a sum that Python folds."""
    match call:
        case ast.Call(
            ast.Attribute(ast.Constant(""), "join"), [ast.Tuple(pieces) as all_pieces]
        ) if (
            1 < len(pieces) <= _MOST_PIECES
            and all(type(piece) is ast.Constant for piece in pieces)
            and not attached_comments(all_pieces)
        ):
            return reduce(lambda left, right: ast.BinOp(left, ast.Add(), right), pieces)
    return call
