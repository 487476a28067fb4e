"""Concatenation."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.codegen.strings import suits_a_template, template
from intopy.languages.lua.optimiser import expressions
from intopy.languages.lua.optimiser.context import Optimiser, Term, all_of, when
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
                    build.compare(found, ast.In(), optimiser.inline("TEXTUAL"))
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


def _concat(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    parts = expressions.atoms(optimiser, node.args)
    slow = optimiser.slow(node, "concat", *parts)
    joined = _joined(optimiser, parts)
    return slow if joined is None else when(*joined, slow)


def extend(optimiser: Optimiser, name: str, value: ast.expr) -> bool:
    """`s = s .. x` as `s += x`, which CPython does in place when it can."""
    if optimiser.helper_name(value) != "concat":
        _regroup(optimiser, name, value)
        return False
    assert type(value) is ast.Call
    start = value.args[0]
    if type(start) is not ast.Name or start.id != name or len(value.args) < 2:
        return False
    head, *rest = expressions.atoms(optimiser, value.args)
    slow = build.assign(name, optimiser.slow(value, "concat", head, *rest))
    joined = _joined(optimiser, rest)
    if joined is None:
        optimiser.emit(slow)
    else:
        fast = build.update(name, ast.BinOp(head.node, ast.Add(), joined[1]))
        test = all_of([*optimiser.guards(STRING, head), *joined[0]])
        optimiser.emit(ast.If(test, [fast], [slow]))
    return True


def _regroup(optimiser: Optimiser, name: str, value: ast.expr) -> None:
    """Makes `s + a + b`, on proven strings, into `s + (a + b)`."""
    if (
        type(value) is not ast.BinOp
        or optimiser.hints.types.get(value, ANY).kinds != STRING
    ):
        return
    innermost = outer = value
    while type(innermost.left) is ast.BinOp:
        outer, innermost = innermost, innermost.left
    start = innermost.left
    if innermost is not value and type(start) is ast.Name and start.id == name:
        outer.left = innermost.right
        value.left, value.right = start, ast.BinOp(value.left, value.op, value.right)


EXPANSIONS: Final = {"concat": _concat}
