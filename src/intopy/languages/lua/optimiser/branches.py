"""`if` statements, whose tests should jump rather than make a `bool`."""

from __future__ import annotations

import ast
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.emit.jumps import falls_through
from intopy.languages.lua.optimiser import (
    attempts,
    expressions,
    logic,
    statements,
)
from intopy.languages.lua.optimiser.context import Optimiser
from intopy.languages.lua.optimiser.pieces import at, is_atom, opposite

_MAX_NESTED_TESTS: Final = 24
_MAX_SPLIT_OPERANDS: Final = 6
# Larger operands need statements, and so a `bool` between them.
_MAX_JOINED_OPERATIONS: Final = 7
_MAX_BLOCKS: Final = 8
# `emit.limits` cuts a longer chain of nested `else`s.
_MAX_CHAIN_DEPTH: Final = 17


def branch(optimiser: Optimiser, statement: ast.If) -> None:
    if statement.orelse or optimiser.hints.counts_memory or not optimiser.expands:
        _chain(optimiser, statement)
    elif _only_leaves(statement.body):
        _exit(optimiser, statement.body, _runs(optimiser, statement.test, ast.Or))
    else:
        runs = _runs(optimiser, statement.test, ast.And)
        is_attempted = any(attempts.is_test(optimiser, test.node) for _, test in runs)
        if is_attempted and optimiser.scope.blocks < _MAX_BLOCKS and _stays(statement):
            _skip(optimiser, statement.body, runs)
        else:
            _nest(optimiser, statement.body, runs)


def drop_else(block: list[ast.stmt], position: int) -> None:
    """After an arm that leaves it is needless, and a lone `if` is quicker."""
    statement = block[position]
    assert type(statement) is ast.If
    if not falls_through(statement.body):
        block[position + 1 : position + 1], statement.orelse = statement.orelse, []


def _stays(statement: ast.If) -> bool:
    """Whether it has no `break` or `continue` of a loop around it."""
    pending: list[ast.stmt] = [statement]
    for inner in pending:
        if isinstance(inner, (ast.Break, ast.Continue)):
            return False
        if isinstance(inner, (ast.If, ast.With)):
            pending += inner.body + getattr(inner, "orelse", [])
    return True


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
        return logic.runs_of(optimiser, test, _MAX_JOINED_OPERATIONS)
    return [optimiser.out.capture(partial(expressions.reduced, optimiser, test))]


def _exit(optimiser: Optimiser, body: list[ast.stmt], runs: list[logic.Run]) -> None:
    for before, test in runs:
        optimiser.out.statements += before
        attempts.deliver(optimiser, test.node, lambda t: ast.If(t, list(body), []))


def _skip(optimiser: Optimiser, body: list[ast.stmt], runs: list[logic.Run]) -> None:
    """A loop of one turn lets both an attempt and its handler jump past the body.

    while True:
        try:
            if not a.x < b: break
        except SPECULATION_ERRORS:
            if not less(fields(a).x, b): break
        ...
        break
    """
    failures: list[logic.Run] = []
    for before, test in runs:
        failed = ast.UnaryOp(ast.Not(), test.node)
        failures.append((before, expressions.native(optimiser, failed, [test])))
    tests, _ = optimiser.out.capture(partial(_exit, optimiser, [ast.Break()], failures))
    optimiser.scope.blocks += 1
    inner = statements.block(optimiser, body)
    optimiser.scope.blocks -= 1
    ending = [ast.Break()] if type(inner[-1]) is not ast.Return else []
    once = build.loop_forever([*tests, *inner, *ending])
    optimiser.hints.single_turns.add(once)
    optimiser.emit(once)


def _nest(optimiser: Optimiser, body: list[ast.stmt], runs: list[logic.Run]) -> None:
    suite = optimiser.out.statements
    for before, test in runs:
        settling, settled = optimiser.out.capture(partial(optimiser.settled, test))
        link = at(optimiser.origin, ast.If(settled.node, [], []))
        suite += [*before, *settling, link]
        suite = link.body
    optimiser.depth += len(runs) - 1
    suite += statements.block(optimiser, body)
    optimiser.depth -= len(runs) - 1


def _chain(optimiser: Optimiser, statement: ast.If) -> None:
    """Follows a chain of `elif` in a loop. A test's statements nest it further."""
    statement.test = statements.hot(optimiser, statement.test)
    optimiser.emit(statement)

    def expand_chain() -> None:
        link = statement
        nested, depth = 0, optimiser.depth
        while True:
            optimiser.depth = depth + min(nested, _MAX_CHAIN_DEPTH)
            link.body = statements.block(optimiser, link.body)
            if len(link.orelse) != 1 or type(link.orelse[0]) is not ast.If:
                link.orelse = statements.block(optimiser, link.orelse)
                optimiser.depth = depth
                return
            previous, link = link, link.orelse[0]
            optimiser.origin = (
                link if "col_offset" in link.__dict__ else optimiser.origin
            )
            if nested < _MAX_NESTED_TESTS:
                before, link.test = optimiser.out.capture(
                    partial(statements.hot, optimiser, link.test)
                )
                previous.orelse[:0] = before
                nested += bool(before)

    optimiser.branch(expand_chain)
