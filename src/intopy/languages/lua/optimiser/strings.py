"""Concatenation."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.codegen.strings import suits_a_template, template
from intopy.languages.lua.optimiser import expressions
from intopy.languages.lua.optimiser.context import Optimiser, Term
from intopy.languages.lua.optimiser.pieces import all_of, when
from intopy.languages.lua.types.lattice import ANY, FLOAT, INTEGER, STRING, TABLE

_MAX_PARTS: Final = 12


def _joined(
    optimiser: Optimiser, parts: list[Term]
) -> tuple[list[ast.expr], ast.expr] | None:
    """Tests that atoms are strings or integers, and the text that they then make."""
    if len(parts) > _MAX_PARTS or any(part.guess in (FLOAT, TABLE) for part in parts):
        return None
    tests: list[ast.expr] = []
    pieces: list[ast.expr] = []
    are_strings = True
    for part in parts:
        if part.guess == STRING:
            tests += optimiser.guards(STRING, part)
        else:
            are_strings = False
            if not part.type.is_only(STRING | INTEGER):
                found = build.call(optimiser.inline("type"), part.node)
                tests.append(
                    build.compare(found, ast.In(), optimiser.inline("CONCAT_TYPES"))
                )
        pieces.append(part.node)
    if are_strings and len(pieces) <= 2:
        return tests, (
            pieces[0]
            if len(pieces) == 1
            else ast.BinOp(pieces[0], ast.Add(), pieces[1])
        )
    return tests, template(
        [p if suits_a_template(p) else optimiser.save(Term(p)).node for p in pieces]
    )


def _concat(optimiser: Optimiser, node: ast.Call) -> Term:
    parts = expressions.atoms(optimiser, node.args)
    slow = optimiser.slow(node, "concat", *parts)
    joined = _joined(optimiser, parts)
    return Term(slow if joined is None else when(*joined, slow))


def extend(optimiser: Optimiser, name: str, value: ast.expr) -> bool:
    """If it is `s = s .. x`, emits `s += x`, which CPython does in place."""
    if optimiser.helper_name(value) != "concat":
        return False
    match value:
        case ast.Call(args=[ast.Name(id=start), _, *_]) if start == name:
            head, *rest = expressions.atoms(optimiser, value.args)
        case _:
            return False
    ending = optimiser.slow(value, "suffix", head, *rest)
    statement = build.update(name, ast.BinOp(head.node, ast.Add(), ending))
    if type(statement) is not ast.AugAssign:
        statement = build.assign(name, optimiser.slow(value, "concat", head, *rest))
    joined = _joined(optimiser, rest)
    if joined is not None:
        fast = build.update(name, ast.BinOp(head.node, ast.Add(), joined[1]))
        test = all_of([*optimiser.guards(STRING, head), *joined[0]])
        statement = ast.If(test, [fast], [statement])
    optimiser.emit(statement)
    return True


def regrouped(optimiser: Optimiser, name: str, value: ast.expr) -> ast.expr:
    """Makes a joining of proven strings that starts with `s` into `s + (the rest)`."""
    types = optimiser.hints.types
    if type(value) is ast.JoinedStr:
        head, *rest = value.values
        start = head.value if type(head) is ast.FormattedValue else head
        if (
            type(start) is ast.Name
            and start.id == name
            and types.get(start, ANY).kinds == STRING
        ):
            return ast.BinOp(start, ast.Add(), ast.JoinedStr(rest)) if rest else value
    if type(value) is not ast.BinOp or types.get(value, ANY).kinds != STRING:
        return value
    innermost = outer = value
    while type(innermost.left) is ast.BinOp:
        outer, innermost = innermost, innermost.left
    start = innermost.left
    if innermost is value or type(start) is not ast.Name or start.id != name:
        return value
    outer.left = innermost.right
    return ast.BinOp(start, ast.Add(), value)


REDUCTIONS: Final = {"concat": _concat}
