"""Conditions and comparisons."""

from __future__ import annotations

import ast
from functools import partial
from typing import Final, TypeAlias

from intopy.emit import build
from intopy.emit.positions import end_speculation_before
from intopy.languages.lua.codegen.logic import ORDERS
from intopy.languages.lua.optimiser import (
    attempts,
    calls,
    expressions,
    library,
)
from intopy.languages.lua.optimiser.context import Optimiser, Term
from intopy.languages.lua.optimiser.pieces import (
    all_of,
    any_of,
    at,
    is_not_nil,
    is_same,
)
from intopy.languages.lua.types.lattice import BOOLEAN, FALSE, NIL, TABLE, USERDATA

_OPERATORS: Final = dict(ORDERS.values())

# Neighbouring operands of `and` or `or`, and the statements that the first needs.
Run: TypeAlias = tuple[list[ast.stmt], Term]


def is_condition(optimiser: Optimiser, node: ast.expr) -> bool:
    if type(node) is ast.UnaryOp:
        return type(node.op) is ast.Not
    is_order = optimiser.helper_name(node) in _OPERATORS
    return is_order or isinstance(node, (ast.Compare, ast.BoolOp))


def by_jumps(test: ast.expr) -> ast.expr:
    """CPython 3.11 specialises only a comparison that a jump follows."""
    if type(test) is ast.Name:
        return test
    return ast.IfExp(test, ast.Constant(True), ast.Constant(False))


def _order(optimiser: Optimiser, node: ast.Call) -> Term:
    return expressions.operation(optimiser, node)


def _fast_order(optimiser: Optimiser, node: ast.Call, is_last: bool) -> ast.expr:
    """Python orders just what Lua does, and tables pass it on to their metamethods."""
    left, right = attempts.nodes_of(optimiser, node.args)
    optimiser.may_fail(
        attempts.lone(optimiser, "TypeError", *node.args)
        if is_last
        else "SPECULATION_ERRORS"
    )
    operator = _OPERATORS[optimiser.helper_name(node)]
    found = at(node, build.compare(left, operator, right))
    return end_speculation_before(found) if is_last else found


def _truthy(optimiser: Optimiser, node: ast.Call) -> Term:
    results = calls.all_results(optimiser, node.args[0])
    if results is not None:
        return Term(_first_is_true(optimiser, results))
    operand = expressions.operand(optimiser, node.args[0])
    if operand.type.is_only(BOOLEAN):
        test = build.compare(operand.node, ast.Is(), optimiser.runtime("true"))
        return expressions.native(optimiser, test, [operand])
    first, again = optimiser.share(operand)
    if not isinstance(again, ast.Name):
        return Term(optimiser.slow(node, "truthy", operand))
    if first is not operand.node:
        operand, proven = expressions.native(optimiser, first, [operand]), operand.type
        operand.type = proven
    exists = expressions.native(optimiser, is_not_nil(first), [operand])
    if not operand.type.may_be(FALSE | NIL):
        return exists
    is_not_false = is_same(again, optimiser.runtime("false"), False)
    return expressions.native(optimiser, all_of([exists.node, is_not_false]), [exists])


def _first_is_true(optimiser: Optimiser, results: ast.expr) -> ast.expr:
    """Most calls in a condition give a boolean."""
    first, again = optimiser.share(Term(results))
    is_true = is_same(first, optimiser.runtime("true"))
    is_not_false = is_same(again, optimiser.runtime("false"), False)
    starts_true = any_of(
        optimiser.has_class(again, "tuple", False),
        all_of(
            [
                build.compare(again, ast.NotEq(), build.tuple_of([])),
                build.call(optimiser.inline("first_is_true"), again),
            ]
        ),
    )
    return any_of(is_true, all_of([is_not_false, is_not_nil(again), starts_true]))


def _boolean(optimiser: Optimiser, node: ast.Call) -> Term:
    test = expressions.operand(optimiser, node.args[0])
    value = ast.IfExp(test.node, optimiser.runtime("true"), optimiser.runtime("false"))
    return expressions.native(optimiser, value, [test])


def comparison(optimiser: Optimiser, node: ast.Compare) -> Term:
    tested = library.type_test(optimiser, node)
    if tested is not None:
        return Term(tested)
    parts = expressions.native_parts(optimiser, (node.left, node.comparators[0]))
    node.left, *node.comparators = expressions.alike(*parts)
    found = expressions.native(optimiser, node, parts)
    # It may run `__eq`, so it must keep its place in an attempt.
    shared = parts[0].type.kinds & parts[1].type.kinds & (TABLE | USERDATA)
    if found.form == "safe" and shared and isinstance(node.ops[0], (ast.Eq, ast.NotEq)):
        return expressions.waiting(optimiser, node, parts)
    return found


def runs_of(optimiser: Optimiser, node: ast.BoolOp, most: int) -> list[Run]:
    """Its operands are all Python's `bool`. A run has at most so many operations."""
    groups: list[tuple[list[ast.stmt], list[Term]]] = []
    for operand in node.values:
        statements, found = optimiser.out.capture(
            partial(expressions.reduced, optimiser, operand)
        )
        if (
            groups
            and not statements
            and _can_join(optimiser, [*groups[-1][1], found], most)
        ):
            groups[-1][1].append(found)
        else:
            groups.append((statements, [found]))
    runs: list[Run] = []
    for statements, parts in groups:
        joined = parts[0]
        if len(parts) > 1:
            chain = ast.BoolOp(node.op, [part.node for part in parts])
            joined = expressions.native(optimiser, chain, parts)
        runs.append((statements, joined))
    return runs


def _can_join(optimiser: Optimiser, parts: list[Term], most: int) -> bool:
    forms = {part.form for part in parts}
    if "pure" not in forms:
        return forms <= {"safe", "done"}
    size = sum(optimiser.pending.get(part.node, 0) for part in parts)
    return forms <= {"safe", "pure"} and size < most


def chain(optimiser: Optimiser, node: ast.BoolOp) -> Term:
    runs = runs_of(optimiser, node, expressions.MAX_OPERATIONS)
    if len(runs) == 1:
        optimiser.out.statements += runs[0][0]
        return runs[0][1]
    return Term(_in_turn(optimiser, node.op, runs), True, form="safe")


def _in_turn(optimiser: Optimiser, operator: ast.boolop, runs: list[Run]) -> ast.expr:
    result = build.name(optimiser.temporary())
    goes_on = result if type(operator) is ast.And else build.negation(result)
    keep = partial(build.assign, result.id)
    for position, (statements, test) in enumerate(runs):
        deliver = partial(attempts.deliver, optimiser, test.node, keep)
        statements += optimiser.out.capture(deliver)[0]
        if position:
            optimiser.emit(ast.If(goes_on, statements, []))
        else:
            optimiser.out.statements += statements
    return result


def fast_chain(optimiser: Optimiser, node: ast.BoolOp) -> ast.expr:
    groups: list[tuple[list[ast.stmt], list[ast.expr]]] = []
    for operand in node.values:
        statements, test = optimiser.out.capture(
            partial(attempts.fast, optimiser, operand)
        )
        if statements or not groups:
            groups.append((statements, []))
        groups[-1][1].append(test.node)
    runs = [
        (statements, ast.BoolOp(node.op, tests) if tests[1:] else tests[0])
        for statements, tests in groups
    ]
    if len(runs) > 1:
        jumping = [(statements, Term(by_jumps(test))) for statements, test in runs]
        return _in_turn(optimiser, node.op, jumping)
    optimiser.out.statements += runs[0][0]
    return runs[0][1]


def choice(optimiser: Optimiser, node: ast.IfExp) -> Term:
    test = expressions.operand(optimiser, node.test)
    arms = [
        optimiser.out.capture(partial(expressions.reduced, optimiser, arm))
        for arm in (node.body, node.orelse)
    ]
    parts = [test, arms[0][1], arms[1][1]]
    forms = {part.form for part in parts}
    if not (arms[0][0] or arms[1][0]) and (
        forms <= {"safe", "pure"} or forms <= {"safe", "done"}
    ):
        node.test, node.body, node.orelse = (part.node for part in parts)
        return expressions.native(optimiser, node, parts)
    result = _select(optimiser, optimiser.settled(test).node, arms)
    return Term(result, True, form="safe")


def fast_choice(optimiser: Optimiser, node: ast.IfExp) -> ast.expr:
    test = attempts.fast(optimiser, node.test).node
    arms = [
        optimiser.out.capture(partial(attempts.fast, optimiser, arm))
        for arm in (node.body, node.orelse)
    ]
    if arms[0][0] or arms[1][0]:
        return _select(optimiser, test, arms)
    return ast.IfExp(test, arms[0][1].node, arms[1][1].node)


def _select(optimiser: Optimiser, test: ast.expr, arms: list[Run]) -> ast.expr:
    name = optimiser.temporary()
    for statements, value in arms:
        statements += optimiser.out.capture(
            partial(
                attempts.deliver, optimiser, value.node, partial(build.assign, name)
            )
        )[0]
    optimiser.emit(ast.If(test, arms[0][0], arms[1][0]))
    return build.name(name)


REDUCTIONS: Final = {
    **dict.fromkeys(_OPERATORS, _order),
    "truthy": _truthy,
    "boolean": _boolean,
}
EXPANSIONS: Final = dict.fromkeys(_OPERATORS, _fast_order)
