"""Numbers and characters, with Python's operators wherever they are exact."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.scheme import kinds as k
from intopy.languages.scheme.codegen.context import Lowering, Operand
from intopy.languages.scheme.codegen.guards import all_of, checked, has_type

_OPERATORS: Final[dict[str, ast.operator]] = {
    "+": ast.Add(),
    "-": ast.Sub(),
    "*": ast.Mult(),
}
ORDERS: Final[dict[str, ast.cmpop]] = {
    "=": ast.Eq(),
    "<": ast.Lt(),
    ">": ast.Gt(),
    "<=": ast.LtE(),
    ">=": ast.GtE(),
}
_SIGNS: Final = {"zero?": "=", "positive?": ">", "negative?": "<"}
_DIVISIONS: Final[dict[str, ast.operator]] = {
    "quotient": ast.FloorDiv(),
    "remainder": ast.Mod(),
    "modulo": ast.Mod(),
}
_LONGEST_CHAIN: Final = 32


def _number(value: int) -> Operand:
    return Operand(ast.Constant(value), k.NATURAL, True)


def native(lowering: Lowering, name: str, operands: list[Operand]) -> ast.expr | None:
    """Its type must be within what `primitive_types.of_call` says."""
    if name in _OPERATORS and operands:
        return _sum(lowering, name, operands)
    if name in _SIGNS:
        name, operands = _SIGNS[name], [*operands, _number(0)]
    if name in ORDERS:
        is_equality = name == "=" or (
            lowering.is_direct and all(each.within(k.NUMBER) for each in operands)
        )
        return _comparison(
            lowering, name, operands, k.NUMBER if is_equality else k.REAL
        )
    if name.startswith("char") and name[4:-1] in ORDERS:
        return _comparison(lowering, name[4:-1], operands, k.CHAR)
    if name in _DIVISIONS:
        return _division(lowering, name, *operands)
    if name == "/" and len(operands) == 2:
        return _ratio(lowering, *operands)
    expressions = [each.expression for each in operands]
    if name == "square":
        first, again = lowering.twice(checked(lowering, operands[0], k.NUMBER))
        return ast.BinOp(first, ast.Mult(), again)
    if name in ("odd?", "even?"):
        return _parity(lowering, name, operands[0])
    if name in ("abs", "min", "max") and all(each.within(k.INT) for each in operands):
        is_trivial = name != "abs" and len(operands) == 1
        return (
            expressions[0] if is_trivial else build.call(build.name(name), *expressions)
        )
    if name == "abs" and operands[0].within(k.FLOAT):
        return build.call(build.name(name), *expressions)
    if name == "inexact" and operands[0].within(k.REAL):
        return lowering.helper("tower", "to_float", *expressions)
    if name == "char->integer":
        return build.call(build.name("ord"), checked(lowering, operands[0], k.CHAR))
    return None


def _sum(lowering: Lowering, name: str, operands: list[Operand]) -> ast.expr:
    terms = [checked(lowering, each, k.NUMBER) for each in operands]
    if name == "-" and len(terms) == 1:
        return ast.UnaryOp(ast.USub(), terms[0])
    if len(terms) > _LONGEST_CHAIN:
        terms = [lowering.save(Operand(term, k.NUMBER)).expression for term in terms]
    total = terms[0]
    for count, term in enumerate(terms[1:], 1):
        total = ast.BinOp(total, _OPERATORS[name], term)
        if count % _LONGEST_CHAIN == 0:
            total = lowering.save(Operand(total, k.NUMBER)).expression
    return total


def _comparison(
    lowering: Lowering, sign: str, operands: list[Operand], wanted: k.Kinds
) -> ast.expr | None:
    # Python would skip the later operands of a chain that has failed.
    is_safe = all(each.is_stable and each.within(wanted) for each in operands[2:])
    # A type checker rejects `2 == 0`.
    are_literals = sign == "=" and all(map(_is_literal, operands))
    if len(operands) < 2 or not is_safe or are_literals:
        return None
    first, *others = [checked(lowering, each, wanted) for each in operands]
    return ast.Compare(first, [ORDERS[sign]] * len(others), others)


def _is_literal(operand: Operand) -> bool:
    return isinstance(
        getattr(operand.expression, "operand", operand.expression), ast.Constant
    )


def _parity(lowering: Lowering, name: str, operand: Operand) -> ast.expr | None:
    def test(value: ast.expr) -> ast.expr:
        rest = ast.BinOp(value, ast.Mod(), ast.Constant(2))
        return build.compare(rest, ast.Eq(), ast.Constant(int(name == "odd?")))

    if operand.within(k.INT):
        return test(operand.expression)
    if not lowering.is_direct:
        return None
    first, again = lowering.twice(operand.expression)
    general = lowering.helper("numbers", f"is_{name[:-1]}", again)
    return ast.IfExp(has_type(first, build.name("int")), test(again), general)


def _division(
    lowering: Lowering, name: str, left: Operand, right: Operand
) -> ast.expr | None:
    """Python rounds down, and `quotient` towards zero, so they agree on naturals."""
    wanted = k.INT if name == "modulo" else k.NATURAL
    if left.within(wanted) and right.within(wanted):
        return ast.BinOp(left.expression, _DIVISIONS[name], right.expression)
    are_integers = left.within(k.INT) and right.within(k.INT)
    helper = f"int_{name}" if are_integers else name
    if not (lowering.may_expand(left, right) and (lowering.is_direct or are_integers)):
        return lowering.helper("numbers", helper, left.expression, right.expression)
    left, right = (
        each if each.is_stable else lowering.save(each) for each in (left, right)
    )
    tests: list[ast.expr] = []
    for each in left, right:
        if not each.within(k.INT):
            tests.append(has_type(each.expression, build.name("int")))
        if wanted == k.NATURAL and not each.within(k.NATURAL):
            tests.append(build.compare(each.expression, ast.GtE(), ast.Constant(0)))
    return ast.IfExp(
        all_of(tests),
        ast.BinOp(left.expression, _DIVISIONS[name], right.expression),
        lowering.helper("numbers", helper, left.expression, right.expression),
    )


def _ratio(lowering: Lowering, left: Operand, right: Operand) -> ast.expr | None:
    are_real = left.within(k.REAL) and right.within(k.REAL)
    is_inexact = are_real and k.FLOAT in (left.kinds, right.kinds)
    divisor = right.expression
    if (
        is_inexact
        and left.within(k.INT | k.FLOAT)
        and isinstance(divisor, ast.Constant)
        and divisor.value
    ):
        return ast.BinOp(left.expression, ast.Div(), divisor)
    helper = "divide_floats" if is_inexact else "divide_reals" if are_real else "divide"
    if not lowering.is_direct:
        return lowering.helper("numbers", helper, left.expression, divisor)
    left, right = (
        each if each.is_stable else lowering.save(each) for each in (left, right)
    )
    tests = [
        has_type(each.expression, build.name("float"))
        for each in (left, right)
        if not is_inexact and not each.within(k.FLOAT)
    ]
    return ast.IfExp(
        all_of([*tests, right.expression]),
        ast.BinOp(left.expression, ast.Div(), right.expression),
        lowering.helper("numbers", helper, left.expression, right.expression),
    )
