"""Searching, comparing and changing pieces of Python's tree."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from typing import Final

from intopy.emit.comments import attached_comments, is_comment
from intopy.emit.walking import CHILD_FIELDS, walk

# Each acts on the function that it is in.
NEED_A_FRAME: Final = (ast.NamedExpr, ast.Yield, ast.YieldFrom)


def needs_its_frame(*roots: ast.AST) -> bool:
    """Whether they would mean something else in a comprehension."""
    return "super" in names_in(*roots) or any(
        isinstance(each, NEED_A_FRAME) for each in walk(roots)
    )


def names_in(*roots: ast.AST) -> set[str]:
    return {it.id for it in walk(roots) if type(it) is ast.Name}


def stored_in(*roots: ast.AST) -> set[str]:
    return {
        it.id
        for it in walk(roots)
        if type(it) is ast.Name and type(it.ctx) is ast.Store
    }


def mentions_of(name: str, *roots: ast.AST) -> list[ast.Name]:
    return [it for it in walk(roots) if type(it) is ast.Name and it.id == name]


def replace_below(roots: Iterable[ast.AST], changes: dict[ast.AST, ast.expr]) -> None:
    for node in walk(roots):
        replace_children(node, lambda child: changes.get(child, child))


def replace_children(node: ast.AST, change: Callable[[ast.expr], ast.expr]) -> None:
    comments = attached_comments(node)

    def changed(old: object) -> object:
        new = change(old) if isinstance(old, ast.expr) else old
        if isinstance(old, ast.AST) and isinstance(new, ast.AST) and old in comments:
            comments[new] = comments.pop(old)
        return new

    for name in CHILD_FIELDS[type(node)]:
        held = getattr(node, name, None)
        if type(held) is list:
            held[:] = map(changed, held)
        elif held is not None:
            setattr(node, name, changed(held))


def in_place_of(old: ast.stmt, new: ast.stmt) -> ast.stmt:
    """The new statement keeps the old one's line of the source."""
    return ast.copy_location(new, old)


def declaration_before(
    block: list[ast.stmt], at: int, name: str
) -> tuple[int, ast.Assign | ast.AnnAssign, ast.expr] | None:
    """The last statement to mention a variable, if it gives it a value."""
    for start in reversed(range(at)):
        match declaration := block[start]:
            case ast.Assign([ast.Name(own)], value) | ast.AnnAssign(
                ast.Name(own), _, ast.expr() as value
            ) if (own == name):
                assert isinstance(declaration, (ast.Assign, ast.AnnAssign))
                return start, declaration, value
        if name in names_in(declaration):
            break
    return None


def line_of(statement: ast.stmt) -> int:
    """That of the source, or 0."""
    line: int = getattr(statement, "lineno", 0)
    return line


def following(block: list[ast.stmt], at: int) -> ast.stmt | None:
    """The next statement, unless a comment is between."""
    after = block[at + 1] if at + 1 < len(block) else None
    return None if is_comment(after) else after
