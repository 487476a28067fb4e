"""Conditions and comparisons."""

from __future__ import annotations

import ast
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.languages.lua.codegen.logic import ORDERS
from intopy.languages.lua.optimiser import expressions, library
from intopy.languages.lua.optimiser.context import Optimiser, all_of, at, is_not_nil
from intopy.languages.lua.types.lattice import BOOLEAN, FALSE, NIL

_OPERATORS: Final = dict(ORDERS.values())


def _order(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    """Python orders just what Lua does, and tables pass it on to their metamethods."""
    helper = optimiser.helper_name(node)
    left, right = expressions.atoms(optimiser, node.args)
    test = at(node, build.compare(left.node, _OPERATORS[helper], right.node))
    # CPython 3.11 specialises only a comparison that a jump follows.
    fast = ast.IfExp(test, ast.Constant(True), ast.Constant(False))
    return optimiser.attempted(
        fast, "TypeError", optimiser.slow(node, helper, left, right)
    )


def _truthy(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    operand = expressions.term(optimiser, node.args[0])
    if operand.type.is_only(BOOLEAN):
        return build.compare(operand.node, ast.Is(), optimiser.runtime("true"))
    first, again = optimiser.share(operand)
    if not isinstance(again, ast.Name):
        return optimiser.slow(node, "truthy", operand)
    is_not_false = build.compare(again, ast.IsNot(), optimiser.runtime("false"))
    if not operand.type.may_be(FALSE | NIL):
        return is_not_nil(first)
    return all_of([is_not_nil(first), is_not_false])


def _boolean(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    test = expressions.expand(optimiser, node.args[0])
    return ast.IfExp(test, optimiser.runtime("true"), optimiser.runtime("false"))


def comparison(optimiser: Optimiser, node: ast.Compare) -> ast.expr:
    tested = library.type_test(optimiser, node)
    if tested is not None:
        return tested
    left, right = expressions.terms(optimiser, (node.left, node.comparators[0]))
    node.left, node.comparators = left.node, [right.node]
    return node


def chain(optimiser: Optimiser, node: ast.BoolOp) -> ast.expr:
    """Its operands are all Python's `bool`."""
    # Runs of operands, of which only the first needs statements.
    runs: list[tuple[list[ast.stmt], list[ast.expr]]] = [
        ([], [expressions.expand(optimiser, node.values[0])])
    ]

    def expand_the_rest() -> None:
        for operand in node.values[1:]:
            expand = partial(expressions.expand, optimiser, operand)
            statements, value = optimiser.out.apart(expand)
            if statements:
                runs.append((statements, []))
            runs[-1][1].append(value)

    optimiser.branch(expand_the_rest)
    joined = [
        build.boolean_chain(node.op, *values) if len(values) > 1 else values[0]
        for _, values in runs
    ]
    if len(runs) == 1:
        return joined[0]
    result = build.name(optimiser.temporary())
    optimiser.emit(build.assign(result.id, joined[0]))
    goes_on = result if type(node.op) is ast.And else build.negation(result)
    for (statements, _), value in zip(runs[1:], joined[1:], strict=True):
        optimiser.emit(
            ast.If(goes_on, [*statements, build.assign(result.id, value)], [])
        )
    return result


def choice(optimiser: Optimiser, node: ast.IfExp) -> ast.expr:
    test = expressions.expand(optimiser, node.test)
    before_first, first = optimiser.branch(
        partial(expressions.expand, optimiser, node.body)
    )
    before_second, second = optimiser.branch(
        partial(expressions.expand, optimiser, node.orelse)
    )
    if not before_first and not before_second:
        return ast.IfExp(test, first, second)
    name = optimiser.temporary()
    before_first.append(build.assign(name, first))
    before_second.append(build.assign(name, second))
    optimiser.emit(ast.If(test, before_first, before_second))
    return build.name(name)


EXPANSIONS: Final = {
    **dict.fromkeys(_OPERATORS, _order),
    "truthy": _truthy,
    "boolean": _boolean,
}
