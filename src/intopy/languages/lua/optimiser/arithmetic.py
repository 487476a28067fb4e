"""Arithmetic on unproven operands.

Python's operators refuse every Lua value but a number, save that they join, repeat and
format strings. A table gives NaN, which is quicker than failing, and fails any check:

    try:
        sum = a + b
        if not (sum < LIMIT and sum > -LIMIT):
            sum = add(a, b)
    except TypeError:
        sum = add(a, b)
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.languages.lua.codegen.arithmetic import HELPERS, NATIVE, converts_exactly
from intopy.languages.lua.optimiser import expressions
from intopy.languages.lua.optimiser.context import (
    LARGE_FLOAT,
    Optimiser,
    Term,
    all_of,
    when,
)
from intopy.languages.lua.types.lattice import (
    ANY,
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    NUMBER,
    STRING,
    TABLE,
)

_OPERATORS: Final = {helper: operator for operator, helper in HELPERS.items()}
# CPython compares quickest when both sides are floats, or both integers below this.
_SMALL: Final = 2**30 - 1
# Repeating a string so few times does no harm before the check refuses it.
_FEW: Final = 1000
_MERGED: Final = ("add", "subtract", "multiply", "divide")
_MAX_MERGED: Final = 8
_ALL_BITS: Final = 2**64 - 1


def _within(
    name: str, limit: float, below: bool = True, above: bool = True
) -> ast.expr:
    """Two tests are quicker than a chain."""
    value = build.name(name)
    tests: list[ast.expr] = []
    if above:
        tests.append(build.compare(value, ast.Lt(), ast.Constant(limit)))
    if below:
        tests.append(build.compare(value, ast.Gt(), build.constant(-limit)))
    return all_of(tests)


def _checked(
    optimiser: Optimiser,
    fast: ast.expr,
    check: Callable[[str], ast.expr],
    slow: ast.expr,
) -> ast.expr:
    name = optimiser.temporary()
    retry = build.assign(name, slow)
    verify = ast.If(build.negation(check(name)), [retry], [])
    optimiser.attempt([build.assign(name, fast), verify], "TypeError", retry)
    return build.name(name)


def _limit(optimiser: Optimiser, node: ast.expr, *operands: Term) -> float:
    """The bound for a result, in the type that the result probably has."""
    guesses = [operand.guess & NUMBER for operand in operands]
    if FLOAT in guesses or optimiser.hints.likely_kinds.get(node) == FLOAT:
        return LARGE_FLOAT
    is_large = any(
        operand.type.kinds == INTEGER
        and _FEW < max(operand.type.high, -operand.type.low) < MAX_INTEGER // 16
        for operand in operands
    )
    return MAX_INTEGER if is_large or optimiser.hints.shifts_bits else _SMALL


@dataclass(slots=True)
class _Formula(Term):
    """Operations that give a float while the guards hold, and so can't overflow.

    They share one check. `node` is Python's form of them, and `slow` the helpers'.
    """

    slow: ast.expr = field(default_factory=lambda: ast.Constant(None))
    # Variables that must hold floats.
    guarded: tuple[str, ...] = ()
    size: int = 0


def _arithmetic(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    result = _operation(optimiser, node)
    return result.node if result.settle is None else result.settle()


def _operand(optimiser: Optimiser, node: ast.expr) -> Term:
    if optimiser.helper_name(node) in _MERGED and type(node) is ast.Call:
        return _operation(optimiser, node)
    return optimiser.atom(expressions.term(optimiser, node))


def _operation(optimiser: Optimiser, node: ast.Call) -> Term:
    helper, hints = optimiser.helper_name(node), optimiser.hints
    operands = optimiser.out.extend([], node.args, partial(_operand, optimiser))
    proven, likely = hints.types.get(node, ANY), hints.likely_kinds.get(node, 0)
    parts = [part for part in operands if isinstance(part, _Formula)]
    guarded = tuple(name for part in parts for name in part.guarded)
    left, right = (operand.node for operand in operands)
    if not parts and any(operand.guess in (TABLE, STRING) for operand in operands):
        slow = optimiser.save(Term(optimiser.slow(node, helper, *operands)))
        return Term(slow.node, True, proven, likely)
    if not parts and FLOAT not in (operand.type.kinds for operand in operands):
        floats = [o.node for o in operands if o.guess == FLOAT]
        if floats and type(floats[0]) is ast.Name and helper in ("multiply", "divide"):
            guarded = (floats[0].id,)
        elif helper != "divide":
            result = _sum_or_product(optimiser, node, *operands)
            return Term(optimiser.atom(Term(result)).node, True, proven, likely)
        elif not all(
            o.type.kinds == INTEGER and converts_exactly(o.type) for o in operands
        ):
            left = ast.BinOp(left, ast.Mult(), ast.Constant(1.0))
    slows = [Term(o.slow) if isinstance(o, _Formula) else o for o in operands]
    formula = _Formula(
        ast.BinOp(left, NATIVE[_OPERATORS[helper]], right),
        type=proven,
        likely=FLOAT,
        slow=optimiser.slow(node, helper, *slows),
        guarded=tuple(dict.fromkeys(guarded)),
        size=1 + sum(part.size for part in parts),
    )
    formula.settle = partial(_settle, optimiser, formula)
    return optimiser.save(formula) if formula.size >= _MAX_MERGED else formula


def _settle(optimiser: Optimiser, formula: _Formula) -> ast.expr:
    name = optimiser.temporary()
    tests = [optimiser.has_class(build.name(each), "float") for each in formula.guarded]
    result = ast.NamedExpr(build.target(name), formula.node)
    tests.append(build.compare(result, ast.Eq(), build.name(name)))
    retry = build.assign(name, formula.slow)
    optimiser.attempt(
        [ast.If(build.negation(all_of(tests)), [retry], [])], "REFUSED", retry
    )
    return build.name(name)


def _sum_or_product(
    optimiser: Optimiser, node: ast.Call, left: Term, right: Term
) -> ast.expr:
    helper = optimiser.helper_name(node)
    operator = _OPERATORS[helper]
    slow = optimiser.slow(node, helper, left, right)
    first, second = left.node, right.node
    limit = _limit(optimiser, node, left, right)
    if operator == "*":
        first, second = _unrepeatable(left, right), _unrepeatable(right, left)
        limit = MAX_INTEGER if limit == _SMALL else limit
    below = above = True
    if operator != "*" and right.type.kinds == INTEGER:
        rises, falls = right.type.high > 0, right.type.low < 0
        above, below = (rises, falls) if operator == "+" else (falls, rises)
    fast = ast.BinOp(first, NATIVE[operator], second)
    integers = [left.guess, right.guess].count(INTEGER)
    is_unclear = limit != LARGE_FLOAT and integers <= (limit == MAX_INTEGER)

    def check(name: str) -> ast.expr:
        fits = _within(name, limit, below, above or not below)
        if not is_unclear:
            return fits
        result = build.name(name)
        is_a_number = build.compare(result, ast.Eq(), result)
        return ast.IfExp(optimiser.has_class(result, "float"), is_a_number, fits)

    if left.type.is_only(NUMBER) and right.type.is_only(NUMBER):
        name = optimiser.temporary()
        optimiser.emit(build.assign(name, fast))
        return ast.IfExp(check(name), build.name(name), slow)
    return _checked(optimiser, fast, check, slow)


def _unrepeatable(factor: Term, other: Term) -> ast.expr:
    """A factor that fails if it is a string, where the other could repeat it."""
    if not factor.type.may_be(STRING) or (
        other.type.kinds == INTEGER and other.type.high <= _FEW
    ):
        return factor.node
    return ast.UnaryOp(ast.UAdd(), factor.node)


def _float_divide(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    left, right = expressions.atoms(optimiser, node.args)
    dividend = left.node
    if FLOAT not in (left.type.kinds, right.type.kinds):
        dividend = ast.BinOp(dividend, ast.Mult(), ast.Constant(1.0))
    slow = optimiser.slow(node, "float_divide", left, right)
    return ast.IfExp(right.node, ast.BinOp(dividend, ast.Div(), right.node), slow)


def _quotient_or_remainder(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    helper = optimiser.helper_name(node)
    left, right = expressions.atoms(optimiser, node.args)
    slow = optimiser.slow(node, helper, left, right)
    if not (left.type.may_be(INTEGER) and right.type.may_be(INTEGER)):
        return slow
    tests = optimiser.guards(INTEGER, left, right)
    if right.type.low <= 0:
        tests.append(build.compare(right.node, ast.Gt(), ast.Constant(0)))
    operator = NATIVE[_OPERATORS[helper.removeprefix("integer_")]]
    return when(tests, ast.BinOp(left.node, operator, right.node), slow)


def _power(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    base, exponent = expressions.atoms(optimiser, node.args)
    slow = optimiser.slow(node, optimiser.helper_name(node), base, exponent)
    if type(exponent.node) is ast.Constant and exponent.node.value == 2:
        square = ast.BinOp(base.node, ast.Mult(), base.node)
        return when(optimiser.guards(FLOAT, base), square, slow)
    return slow


def _bitwise(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    helper = optimiser.helper_name(node)
    operands = expressions.atoms(optimiser, node.args)
    slow = optimiser.slow(node, helper, *operands)
    if any(operand.guess in (FLOAT, TABLE) for operand in operands):
        return slow
    fast: ast.expr = ast.UnaryOp(ast.Invert(), operands[0].node)
    if helper != "bit_not":
        fast = ast.BinOp(operands[0].node, NATIVE[_OPERATORS[helper]], operands[1].node)
    return optimiser.attempted(fast, "TypeError", slow)


def _shift(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    helper = optimiser.helper_name(node)
    bits, count = expressions.atoms(optimiser, node.args)
    slow = optimiser.slow(node, helper, bits, count)
    tests = optimiser.guards(INTEGER, bits, count)
    if not 0 < count.type.low <= count.type.high < 64:
        bounds = [count.node, ast.Constant(64)]
        tests.append(ast.Compare(ast.Constant(0), [ast.Lt(), ast.Lt()], bounds))
    if helper.endswith("right"):
        is_natural = build.compare(bits.node, ast.GtE(), ast.Constant(0))
        masked = ast.BinOp(bits.node, ast.BitAnd(), ast.Constant(_ALL_BITS))
        unsigned = ast.IfExp(is_natural, bits.node, masked)
        return when(tests, ast.BinOp(unsigned, ast.RShift(), count.node), slow)
    shifted, result = optimiser.share(
        Term(ast.BinOp(bits.node, ast.LShift(), count.node))
    )
    limits = [shifted, ast.Constant(MAX_INTEGER)]
    fits = ast.Compare(build.constant(-MAX_INTEGER), [ast.Lt(), ast.Lt()], limits)
    return when(tests, ast.IfExp(fits, result, _wrapped(result)), slow)


def _wrapped(integer: ast.expr) -> ast.expr:
    half = ast.Constant(2**63)
    raised = ast.BinOp(integer, ast.Add(), half)
    return ast.BinOp(
        ast.BinOp(raised, ast.BitAnd(), ast.Constant(_ALL_BITS)), ast.Sub(), half
    )


def _negate(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    (operand,) = expressions.atoms(optimiser, node.args)
    slow = optimiser.slow(node, "negate", operand)
    fast = ast.UnaryOp(ast.USub(), operand.node)
    limit = _limit(optimiser, node, operand)
    return _checked(optimiser, fast, lambda name: _within(name, limit, False), slow)


def _wrap(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    inner = node.args[0]
    below = above = True
    limit = MAX_INTEGER
    if type(inner) is ast.BinOp and isinstance(inner.op, (ast.Add, ast.Sub)):
        left, right = inner.left, inner.right
        if type(right) is ast.Constant and type(left) is not ast.BinOp:
            above = type(inner.op) is ast.Add
            below = not above
        if (
            type(left) is not ast.BinOp is not type(right)
            and not optimiser.hints.shifts_bits
        ):
            limit = _SMALL
    value = optimiser.save(expressions.term(optimiser, inner))
    assert type(value.node) is ast.Name
    name = value.node.id
    slow = optimiser.slow(node, "wrap", value)
    wrapped = build.assign(
        name, _wrapped(value.node) if optimiser.hints.shifts_bits else slow
    )
    optimiser.emit(
        ast.If(build.negation(_within(name, limit, below, above)), [wrapped], [])
    )
    return value.node


EXPANSIONS: Final = {
    **dict.fromkeys(_MERGED, _arithmetic),
    **dict.fromkeys(
        ("floor_divide", "modulo", "integer_floor_divide", "integer_modulo"),
        _quotient_or_remainder,
    ),
    **dict.fromkeys(("bit_and", "bit_or", "bit_xor", "bit_not"), _bitwise),
    **dict.fromkeys(
        ("shift_left", "shift_right", "integer_shift_left", "integer_shift_right"),
        _shift,
    ),
    **dict.fromkeys(("power", "float_power"), _power),
    "float_divide": _float_divide,
    "negate": _negate,
    "wrap": _wrap,
}
