"""Building Python's tests, and the expressions that choose by them."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build

_IS: Final = ast.Is()
_IS_NOT: Final = ast.IsNot()


def is_same(node: ast.expr, other: ast.expr, holds: bool = True) -> ast.expr:
    return ast.Compare(node, [_IS if holds else _IS_NOT], [other])


def is_none(node: ast.expr) -> ast.expr:
    return ast.Compare(node, [_IS], [ast.Constant(None)])


def is_not_none(node: ast.expr) -> ast.expr:
    return ast.Compare(node, [_IS_NOT], [ast.Constant(None)])


def is_positive(node: ast.expr) -> ast.expr:
    return build.compare(node, ast.Gt(), ast.Constant(0))


def any_of(*tests: ast.expr) -> ast.expr:
    return build.boolean_chain(build.OR, *tests) if len(tests) > 1 else tests[0]


def all_of(tests: list[ast.expr]) -> ast.expr:
    if len(tests) > 1:
        return build.boolean_chain(build.AND, *tests)
    return tests[0] if tests else ast.Constant(True)


def opposite(test: ast.expr) -> ast.expr:
    """Unlike `build.negation`, it leaves the test as it is for other uses."""
    if type(test) is ast.Compare:
        original, test = test, ast.Compare(test.left, test.ops, test.comparators)
        vars(test).update(vars(original))
    return build.negation(test)


def _any_fails(tests: list[ast.expr]) -> bool:
    return any(type(test) is ast.Constant and not test.value for test in tests)


def when(tests: list[ast.expr], first: ast.expr, otherwise: ast.expr) -> ast.expr:
    """`first` if all the tests hold."""
    if _any_fails(tests):
        return otherwise
    return ast.IfExp(all_of(tests), first, otherwise) if tests else first


def usually(tests: list[ast.expr], first: ast.expr, otherwise: ast.expr) -> ast.expr:
    """As `when`, for a short `otherwise`. The last arm needs no jump after it."""
    if not tests or _any_fails(tests):
        return when(tests, first, otherwise)
    return ast.IfExp(ast.UnaryOp(build.NOT, all_of(tests)), otherwise, first)
