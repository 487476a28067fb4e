"""`if` statements, whose tests should jump rather than make a `bool`."""

from __future__ import annotations

import ast
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.fast import speculation
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.expressions import logic
from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body, jumps_out

_MAX_NESTED_TESTS: Final = 24
_MAX_SPLIT_TESTS: Final = 6
# Larger tests need statements, and so a `bool` between them.
_MAX_JOINED_OPERATIONS: Final = 7
_MAX_BLOCKS: Final = 8
# `emit.limits` cuts a longer chain of nested `else`s.
_MAX_CHAIN_DEPTH: Final = 17


def branches(emitter: Speculating, statement: ir.If) -> None:
    branch, *others = statement.branches
    emitter.line = branch.line
    if others or statement.otherwise or emitter.counts_memory or not emitter.expands:
        _chain(emitter, statement)
    elif _only_leaves(branch.body):
        runs = _runs(emitter, branch.test, False)
        _exit(emitter, emitter.block(branch.body), runs)
    else:
        runs = _runs(emitter, branch.test, True)
        if (
            any(speculation.ends_in_a_test(test) for _, test in runs)
            and emitter.scope.blocks < _MAX_BLOCKS
            and not jumps_out(branch.body)
        ):
            _skip(emitter, branch.body, runs)
        else:
            _nest(emitter, branch.body, runs)


def _only_leaves(body: Body) -> bool:
    """Whether it is so small that each test can have a copy."""
    match body:
        case [ir.Jump() | ir.Return(value=None | ir.Pack(items=[]))]:
            return True
        case [ir.Return(value=ir.Constant() | ir.Read() | ir.Temporary())]:
            return True
    return False


def _runs(emitter: Speculating, test: ir.Expression, is_and: bool) -> list[logic.Run]:
    """Splits a test at `and`, or else at `or`, where its parts can't share a `try`."""
    if (
        type(test) is ir.Not
        and type(test.test) is ir.Chain
        and test.test.is_and != is_and
    ):
        test = building.chain(is_and, *map(building.negation, test.test.tests))
    is_split = type(test) is ir.Chain and test.is_and == is_and
    if is_split and type(test) is ir.Chain and len(test.tests) <= _MAX_SPLIT_TESTS:
        return logic.runs_of(emitter, test, _MAX_JOINED_OPERATIONS)
    return [emitter.out.capture(partial(emitter.reduce, test))]


def _exit(emitter: Speculating, body: list[ast.stmt], runs: list[logic.Run]) -> None:
    for before, test in runs:
        emitter.out.statements += before
        speculation.deliver(emitter, test, lambda code: ast.If(code, [*body], []))


def _skip(emitter: Speculating, body: Body, runs: list[logic.Run]) -> None:
    """A loop that runs once lets both a `try` and its handler jump past the body.

    while True:
        try:
            if not a.x < b: break
        except SPECULATION_ERRORS:
            if not less(fields(a).x, b): break
        ...
        break
    """
    failures = [(before, logic.negated(emitter, test)) for before, test in runs]
    tests, _ = emitter.out.capture(partial(_exit, emitter, [ast.Break()], failures))
    emitter.scope.blocks += 1
    inner = emitter.block(body)
    emitter.scope.blocks -= 1
    ending = [] if inner and type(inner[-1]) is ast.Return else [ast.Break()]
    emitter.emit(build.loop_forever([*tests, *inner, *ending]))


def _nest(emitter: Speculating, body: Body, runs: list[logic.Run]) -> None:
    suite = emitter.out.statements
    for before, test in runs:
        settling, settled = emitter.out.capture(partial(emitter.settled, test))
        link = emitter.sites.mark(ast.If(settled.code, [], []), emitter.line)
        suite += [*before, *settling, link]
        suite = link.body
    emitter.depth += len(runs) - 1
    suite += build.suite(emitter.block(body))
    emitter.depth -= len(runs) - 1


def _chain(emitter: Speculating, statement: ir.If) -> None:
    """A test that needs statements nests the rest of the chain further."""
    first, *others = statement.branches
    top = ast.If(emitter.value(first.test), [], [])
    emitter.emit(top)
    depth = emitter.depth

    def emit_links() -> None:
        link, nested = top, 0
        link.body = build.suite(emitter.block(first.body))
        for branch in others:
            emitter.line = branch.line
            spell = emitter.value if nested < _MAX_NESTED_TESTS else emitter.plainly
            before, test = emitter.out.capture(partial(spell, branch.test))
            nested += bool(before)
            emitter.depth = depth + min(nested, _MAX_CHAIN_DEPTH)
            following = emitter.sites.mark(ast.If(test, [], []), branch.line)
            following.body = build.suite(emitter.block(branch.body))
            link.orelse, link = [*before, following], following
        otherwise = emitter.block(statement.otherwise)
        link.orelse = otherwise and build.suite(otherwise)

    emitter.branch(emit_links)
    emitter.depth = depth
