"""The operators that need a guard on their operands: `%`, `//`, `/`, `^` and shifts."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.codegen.arithmetic import NATIVE
from intopy.languages.lua.optimiser import attempts, expressions, formulas
from intopy.languages.lua.optimiser.context import Optimiser, Term
from intopy.languages.lua.optimiser.pieces import is_positive, usually, when
from intopy.languages.lua.types.lattice import FLOAT, INTEGER

_DIVISIONS: Final = ("floor_divide", "modulo", "integer_floor_divide", "integer_modulo")
_SHIFTS: Final = (
    "shift_left",
    "shift_right",
    "integer_shift_left",
    "integer_shift_right",
)


def _division(optimiser: Optimiser, node: ast.Call) -> Term:
    found = expressions.operation(optimiser, node)
    if all(optimiser.describe(part).type.may_be(INTEGER) for part in node.args):
        return found
    return expressions.left_to_helper(optimiser, node)


def _fast_division(optimiser: Optimiser, node: ast.Call, is_last: bool) -> ast.expr:
    helper = optimiser.helper_name(node)
    dividend = formulas.unchecked(optimiser, node.args[0])
    left, right = attempts.atoms(optimiser, node.args[1:], [dividend.term])
    tests = optimiser.guards(INTEGER, left, right)
    if dividend.tests:
        tests.append(formulas.fits(left.node))
        left = Term(dividend.sure(optimiser))
    if right.type.low <= 0:
        tests.append(is_positive(right.node))
    operator = formulas.OPERATORS[helper.removeprefix("integer_")]
    if is_last:
        slow: ast.expr = optimiser.slow(node, helper, left, right)
    else:
        fallback = "remainder" if operator == "%" else "quotient"
        slow = optimiser.refusing(fallback, left.node, right.node)
    value = dividend.term.node if dividend.tests else left.node
    return usually(tests, ast.BinOp(value, NATIVE[operator], right.node), slow)


def _float_divide(optimiser: Optimiser, node: ast.Call) -> Term:
    left, right = expressions.atoms(optimiser, node.args)
    dividend = left.node
    if FLOAT not in (left.type.kinds, right.type.kinds):
        dividend = ast.BinOp(dividend, ast.Mult(), ast.Constant(1.0))
    slow = optimiser.slow(node, "float_divide", left, right)
    quotient = ast.BinOp(dividend, ast.Div(), right.node)
    return Term(ast.IfExp(right.node, quotient, slow), form="safe")


def _power(optimiser: Optimiser, node: ast.Call) -> Term:
    if formulas.is_square(node):
        return expressions.operation(optimiser, node, "formula")
    return expressions.in_place(optimiser, node)


def _float_power(optimiser: Optimiser, node: ast.Call) -> Term:
    if not formulas.is_square(node):
        return expressions.in_place(optimiser, node)
    base = expressions.term(optimiser, node.args[0])
    if base.type.kinds != FLOAT:
        base = Term(ast.BinOp(base.node, ast.Mult(), ast.Constant(1.0)))
    first, again = optimiser.share(base)
    return Term(ast.BinOp(first, ast.Mult(), again))


def _shift(optimiser: Optimiser, node: ast.Call) -> Term:
    found = expressions.operation(optimiser, node)
    if not formulas.is_formula(optimiser, node):
        found.form = "last"
    elif optimiser.describe(node.args[0]).guess == FLOAT:
        return expressions.left_to_helper(optimiser, node)
    return found


def _fast_shift(optimiser: Optimiser, node: ast.Call, is_last: bool) -> ast.expr:
    if formulas.is_formula(optimiser, node):
        return formulas.fast(optimiser, node, is_last)
    helper = optimiser.helper_name(node)
    bits, count = attempts.atoms(optimiser, node.args)
    slow = optimiser.slow(node, helper, bits, count)
    tests = optimiser.guards(INTEGER, bits, count)
    tests.append(is_positive(count.node))
    tests.append(build.compare(count.node, ast.Lt(), ast.Constant(64)))
    if helper.endswith("right"):
        unsigned = ast.BinOp(bits.node, ast.BitAnd(), ast.Constant(formulas.ALL_BITS))
        return when(tests, ast.BinOp(unsigned, ast.RShift(), count.node), slow)
    shifted, result = optimiser.share(
        Term(ast.BinOp(bits.node, ast.LShift(), count.node))
    )
    fitted = ast.IfExp(formulas.fits(shifted), result, formulas.wrapped(result))
    return when(tests, fitted, slow)


REDUCTIONS: Final = {
    **dict.fromkeys(_DIVISIONS, _division),
    **dict.fromkeys(_SHIFTS, _shift),
    "power": _power,
    "float_power": _float_power,
    "float_divide": _float_divide,
}
EXPANSIONS: Final = {
    **dict.fromkeys(_DIVISIONS, _fast_division),
    **dict.fromkeys(_SHIFTS, _fast_shift),
    "power": formulas.fast,
}
