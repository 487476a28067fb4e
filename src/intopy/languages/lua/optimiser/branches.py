"""`if` statements, whose tests should jump rather than make a `bool`."""

from __future__ import annotations

import ast
from functools import partial
from typing import Final

from intopy.languages.lua.optimiser import attempts, expressions, logic, statements
from intopy.languages.lua.optimiser.context import Optimiser, at, is_atom, opposite

_MAX_NESTED_TESTS: Final = 24
_MAX_SPLIT_OPERANDS: Final = 6


def branch(optimiser: Optimiser, statement: ast.If) -> None:
    is_lone = not statement.orelse and not optimiser.hints.minds_lifetimes
    if not is_lone or not optimiser.scope.is_hot:
        _chain(optimiser, statement)
    elif _only_leaves(statement.body):
        _exit(optimiser, statement)
    else:
        _nest(optimiser, statement)


def _only_leaves(body: list[ast.stmt]) -> bool:
    """Whether it is so small that each test can have a copy."""
    match body:
        case [ast.Break() | ast.Continue() | ast.Return(None | ast.Tuple([]))]:
            return True
        case [ast.Return(ast.expr() as value)]:
            return is_atom(value)
    return False


def _runs(
    optimiser: Optimiser, test: ast.expr, operator: type[ast.boolop]
) -> list[logic.Run]:
    """Splits a test at this operator, where its parts can't share an attempt."""
    match test:
        case ast.UnaryOp(ast.Not(), ast.BoolOp(other, values)):
            if type(other) is not operator:
                test = ast.BoolOp(operator(), [opposite(value) for value in values])
    if (
        type(test) is ast.BoolOp
        and type(test.op) is operator
        and len(test.values) <= _MAX_SPLIT_OPERANDS
    ):
        return logic.runs_of(optimiser, test)
    return [optimiser.out.apart(partial(expressions.reduced, optimiser, test))]


def _exit(optimiser: Optimiser, statement: ast.If) -> None:
    def leave_if(test: ast.expr) -> ast.stmt:
        return ast.If(test, list(statement.body), [])

    for before, test in _runs(optimiser, statement.test, ast.Or):
        optimiser.out.statements += before
        attempts.deliver(optimiser, test.node, leave_if)


def _nest(optimiser: Optimiser, statement: ast.If) -> None:
    body = optimiser.out.statements
    for before, test in _runs(optimiser, statement.test, ast.And):
        settling, settled = optimiser.out.apart(partial(optimiser.settled, test))
        link = at(optimiser.origin, ast.If(settled.node, [], []))
        body += [*before, *settling, link]
        body = link.body
    body += statements.block(optimiser, statement.body) or [ast.Pass()]


def _chain(optimiser: Optimiser, statement: ast.If) -> None:
    """Follows a chain of `elif` in a loop. A test's statements nest it further."""
    statement.test = statements.hot(optimiser, statement.test)
    optimiser.emit(statement)

    def expand_chain() -> None:
        link = statement
        nested = 0
        while True:
            link.body = statements.block(optimiser, link.body) or [ast.Pass()]
            if len(link.orelse) != 1 or type(link.orelse[0]) is not ast.If:
                link.orelse = statements.block(optimiser, link.orelse)
                return
            previous, link = link, link.orelse[0]
            optimiser.origin = (
                link if "col_offset" in link.__dict__ else optimiser.origin
            )
            if nested < _MAX_NESTED_TESTS:
                before, link.test = optimiser.out.apart(
                    partial(statements.hot, optimiser, link.test)
                )
                previous.orelse[:0] = before
                nested += bool(before)

    optimiser.branch(expand_chain)
