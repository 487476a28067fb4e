"""The tests that Python's value of a tree of fused arithmetic is Lua's.

An integer result needs one wrap at the end. A float is right unless an integer part had
overflowed. Where every number is a double, the result is rounded instead. It is then
also wrong if an integer part was too large for a double, or was 0 where Lua has -0.
"""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of, is_same
from intopy.languages.lua.emitters.fast.context import Speculating, usually_has_class
from intopy.languages.lua.emitters.fast.expressions.arithmetic_trees import (
    Part,
    are_one,
)
from intopy.languages.lua.primitives.inlining import SMALL_INTEGER
from intopy.languages.lua.types import doubles
from intopy.languages.lua.types.lattice import (
    FLOAT,
    INTEGER,
)
from intopy.runtime.typed_lua.doubles import INTEGER_BITS


def fits(integer: ast.expr, width: int = 63) -> ast.expr:
    """Whether its magnitude has at most so many bits. With 63 it needs no wrapping."""
    bits = build.call(build.attribute(integer, "bit_length"))
    return build.compare(bits, ast.Lt(), ast.Constant(width + 1))


def as_dividend(root: Part) -> list[ast.expr]:
    """Tests that Python's `%` is right for a tree whose value is an integer."""
    if not root.is_double:
        return [fits(root.code)]
    # With a larger dividend, Lua's quotient may round up to a whole number.
    return [fits(root.code, 52), *_unhidden(root)]


def _has_product(part: Part) -> bool:
    return part.is_product or any(map(_has_product, part.parts))


def _unhidden(whole: Part) -> list[ast.expr]:
    """Tests that no two large products cancel. Any other would show in the result."""
    tests = [test for part in whole.parts for test in _unhidden(part)]
    if not whole.is_product and sum(map(_has_product, whole.parts)) == 2:
        tests.append(fits(whole.parts[0].code, INTEGER_BITS))
    return tests


def _makes_minus_zero(part: Part) -> bool:
    """Whether its own operator may give -0 for integers."""
    if not part.is_double or part.operator is None or part.sort == "float":
        return False
    left, right = part.parts[0], part.parts[-1]
    if len(part.parts) == 1:
        return doubles.may_be_zero(left.type)
    return (
        part.is_product
        and not are_one(left, right)
        and doubles.product_may_be_minus_zero(left.type, right.type)
    )


def _may_be_minus_zero(whole: Part) -> bool:
    """Whether Lua may have -0 where Python has the integer 0."""
    if _makes_minus_zero(whole):
        return True
    if whole.operator is None:
        return False
    left, right = (_may_be_minus_zero(whole.parts[at]) for at in (0, -1))
    return {"+": left and right, "-": left}.get(whole.operator.symbol, left or right)


def may_lose_a_sign(whole: Part) -> bool:
    """Whether a zero that it gives may be wrong, whatever its operands are."""
    return _makes_minus_zero(whole) or any(map(may_lose_a_sign, whole.parts))


def _is_small(whole: Part) -> list[ast.expr]:
    """Also true of a float. Two tests are quicker than a chain."""
    rises = falls = True
    symbol = whole.operator and whole.operator.symbol
    if symbol in ("+", "-") and (step := whole.parts[-1].type).kinds == INTEGER:
        rises, falls = step.high > 0, step.low < 0
        if symbol == "-":
            rises, falls = falls, rises
    tests: list[ast.expr] = []
    if rises or not falls:
        tests.append(build.compare(whole.code, ast.Lt(), ast.Constant(SMALL_INTEGER)))
    if falls:
        tests.append(
            build.compare(whole.code, ast.Gt(), build.constant(-SMALL_INTEGER))
        )
    return tests


def _has_inner_parts(whole: Part) -> bool:
    return any(part.sort != "value" for part in whole.parts)


def _as_integer(part: Part) -> list[ast.expr]:
    """Tests that a named part is right, which are quick if it is an integer."""
    if part.sort == "integer":
        return [fits(part.code)]
    if not (part.is_large or _has_inner_parts(part)):
        tests = _is_small(part)
    elif part.is_double:
        tests = [usually_has_class(part.code, "int"), fits(part.code, INTEGER_BITS)]
        tests += _unhidden(part)
    else:
        tests = [usually_has_class(part.code, "int"), fits(part.code)]
    return [*tests, part.code] if _may_be_minus_zero(part) else tests


def _as_real(whole: Part, tests: list[ast.expr]) -> bool:
    """Adds tests that a part is right, and says if they show it to be a float."""
    if whole.sort == "value":
        return whole.type.kinds == FLOAT
    if whole.predicted == INTEGER:
        tests += _as_integer(whole)
        return False
    are_floats = [_as_real(part, tests) for part in whole.parts]
    if whole.sort != "float" and not any(are_floats):
        tests.append(usually_has_class(whole.code, "float"))
    return True


def tests_of(emitter: Speculating, root: Part) -> list[ast.expr]:
    """The first fails on `POISON`, when the inner parts may have no value."""
    if root.sort == "value":
        return []
    if root.predicted == INTEGER:
        if root.sort == "number" and root.is_large and not _has_inner_parts(root):
            whole = all_of(_as_integer(root))
            return [any_of(whole, usually_has_class(root.code, "float"))]
        return _as_integer(root)
    tests: list[ast.expr] = []
    _as_real(root, tests)
    if root.sort == "float" or _has_inner_parts(root):
        tests.insert(0, is_same(root.code, emitter.support("POISON"), False))
    if root.sort == "float" or (root.predicted == FLOAT and _has_inner_parts(root)):
        return tests
    return [any_of(all_of(tests), all_of(_as_integer(root)))]
