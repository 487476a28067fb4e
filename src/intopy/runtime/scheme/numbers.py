"""Arithmetic, comparison, rounding and exactness."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from itertools import pairwise

# Generated files import it from here.
from intopy.runtime.integers import int_remainder as int_remainder
from intopy.runtime.scheme.tower import (
    ExactComplex,
    Number,
    Ratio,
    Rational,
    Real,
    parts,
    ratio,
    rectangular,
    to_float,
)
from intopy.runtime.scheme.values import (
    NUMBER_TYPES,
    Value,
    Values,
    as_index,
    as_number,
    as_real,
    expected,
)


def add(*terms: Value) -> Number:
    total = as_number(terms[0]) if terms else 0
    for term in terms[1:]:
        total += term if type(term) is int else as_number(term)
    return total


def multiply(*factors: Value) -> Number:
    product: Number = 1
    for factor in factors:
        product *= as_number(factor)
    return product


def subtract(first: Value, *terms: Value) -> Number:
    difference = as_number(first)
    for term in terms:
        difference -= as_number(term)
    return difference if terms else -difference


def divide(first: Value, *divisors: Value) -> Number:
    result = as_number(first) if divisors else 1
    for divisor in divisors or (first,):
        result = _divide(result, as_number(divisor))
    return result


def _divide(left: Number, right: Number) -> Number:
    if isinstance(left, int | float | Ratio) and isinstance(right, int | float | Ratio):
        return divide_reals(left, right)
    real, imag = parts(right)
    if is_exact(left) and is_exact(right):
        scale = divide_reals(1, real * real + imag * imag)
        return left * rectangular(real, -imag) * scale
    if right == 0:
        return rectangular(*(divide_reals(part, real) for part in parts(left)))
    return complex(left) / complex(right)


def divide_reals(left: Real, right: Real) -> Real:
    if isinstance(left, int | Ratio) and isinstance(right, int | Ratio):
        return ratio(
            left.numerator * right.denominator, left.denominator * right.numerator
        )
    return divide_floats(left, right)


def divide_floats(left: Real, right: Real) -> float:
    """At least one is inexact. Only an exact zero is an error."""
    if right == 0 and type(right) is float:
        return to_float(left) * math.copysign(math.inf, right)
    return to_float(left) / to_float(right)


def are_equal(first: Value, *more: Value) -> bool:
    numbers = list(map(as_number, (first, *more)))
    return all(left == right for left, right in pairwise(numbers))


def _ordered(order: Callable[[Real, Real], bool], numbers: tuple[Value, ...]) -> bool:
    reals = list(map(as_real, numbers))
    return all(map(order, reals, reals[1:]))


def is_less(first: Value, *more: Value) -> bool:
    if len(more) == 1 and type(first) is int and type(more[0]) is int:
        return first < more[0]
    return _ordered(operator.lt, (first, *more))


def is_greater(first: Value, *more: Value) -> bool:
    return _ordered(operator.gt, (first, *more))


def is_at_most(first: Value, *more: Value) -> bool:
    return _ordered(operator.le, (first, *more))


def is_at_least(first: Value, *more: Value) -> bool:
    return _ordered(operator.ge, (first, *more))


def is_number(value: Value) -> bool:
    return type(value) in NUMBER_TYPES


def is_real(value: Value) -> bool:
    return type(value) in (int, float, Ratio)


def is_rational(value: Value) -> bool:
    return math.isfinite(value) if type(value) is float else is_real(value)


def is_integer(value: Value) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())


def is_exact_integer(value: Value) -> bool:
    return type(value) is int


def is_exact(number: Value) -> bool:
    return isinstance(as_number(number), int | Ratio | ExactComplex)


def is_inexact(number: Value) -> bool:
    return not is_exact(number)


def is_zero(number: Value) -> bool:
    return as_number(number) == 0


def is_positive(number: Value) -> bool:
    return as_real(number) > 0


def is_negative(number: Value) -> bool:
    return as_real(number) < 0


def _integer(value: Value) -> int:
    if type(value) is int:
        return value
    if type(value) is float and value.is_integer():
        return int(value)
    expected("an integer", value)


def _with_exactness_of(result: int, *operands: Value) -> int | float:
    """Inexact if any operand was."""
    return to_float(result) if float in map(type, operands) else result


def is_odd(number: Value) -> bool:
    return _integer(number) % 2 == 1


def is_even(number: Value) -> bool:
    return _integer(number) % 2 == 0


def _extreme(choose: Callable[[list[Real]], Real], numbers: tuple[Value, ...]) -> Real:
    reals = list(map(as_real, numbers))
    if float not in map(type, reals):
        return choose(reals)
    return math.nan if any(each != each for each in reals) else to_float(choose(reals))


def max_(first: Value, *more: Value) -> Real:
    return _extreme(max, (first, *more))


def min_(first: Value, *more: Value) -> Real:
    return _extreme(min, (first, *more))


def abs_(number: Value) -> Real:
    real = as_real(number)
    return abs(real) if type(real) is float else -real if real < 0 else real


def square(number: Value) -> Number:
    return as_number(number) * as_number(number)


def int_quotient(left: int, right: int) -> int:
    return left // right if (left < 0) == (right < 0) else -(-left // right)


def quotient(left: Value, right: Value) -> int | float:
    return _with_exactness_of(
        int_quotient(_integer(left), _integer(right)), left, right
    )


def remainder(left: Value, right: Value) -> int | float:
    return _with_exactness_of(
        int_remainder(_integer(left), _integer(right)), left, right
    )


def floor_quotient(left: Value, right: Value) -> int | float:
    return _with_exactness_of(_integer(left) // _integer(right), left, right)


def modulo(left: Value, right: Value) -> int | float:
    return _with_exactness_of(_integer(left) % _integer(right), left, right)


def floor_divide(left: Value, right: Value) -> Value:
    return Values((floor_quotient(left, right), modulo(left, right)))


def truncate_divide(left: Value, right: Value) -> Value:
    return Values((quotient(left, right), remainder(left, right)))


def gcd(*numbers: Value) -> int | float:
    return _with_exactness_of(math.gcd(*map(_integer, numbers)), *numbers)


def lcm(*numbers: Value) -> int | float:
    return _with_exactness_of(math.lcm(*map(_integer, numbers)), *numbers)


def _rational(value: Value) -> Rational:
    real = as_real(value)
    if isinstance(real, int | Ratio):
        return real
    if not math.isfinite(real):
        expected("a finite number", real)
    return ratio(*real.as_integer_ratio())


def numerator(number: Value) -> int | float:
    return _with_exactness_of(_rational(number).numerator, number)


def denominator(number: Value) -> int | float:
    return _with_exactness_of(_rational(number).denominator, number)


def _rounded(rounding: Callable[[Real], int], number: Value) -> int | float:
    real = as_real(number)
    if type(real) is float:
        return math.copysign(rounding(real), real) if math.isfinite(real) else real
    return rounding(real)


def floor(number: Value) -> int | float:
    return _rounded(math.floor, number)


def ceiling(number: Value) -> int | float:
    return _rounded(math.ceil, number)


def truncate(number: Value) -> int | float:
    return _rounded(math.trunc, number)


def round_(number: Value) -> int | float:
    return _rounded(round, number)


def rationalize(number: Value, tolerance: Value) -> Real:
    centre, margin = as_real(number), abs_(tolerance)
    if not (is_rational(centre) and is_rational(margin)):
        if is_rational(margin):
            return centre
        return 0.0 if is_rational(centre) and margin == margin else math.nan
    low = _rational(centre) - _rational(margin)
    high = _rational(centre) + _rational(margin)
    if high < 0:
        simplest = -_simplest(-high, -low)
    else:
        simplest = _simplest(low, high) if low > 0 else 0
    return to_float(simplest) if float in (type(centre), type(margin)) else simplest


def _simplest(low: Real, high: Real) -> Real:
    """Follows the continued fractions of both ends until they part."""
    terms = []
    while math.ceil(low) > high:
        whole = math.floor(low)
        terms.append(whole)
        low, high = divide_reals(1, high - whole), divide_reals(1, low - whole)
    result: Real = math.ceil(low)
    for whole in reversed(terms):
        result = whole + divide_reals(1, result)
    return result


def exact(number: Value) -> Number:
    return rectangular(*map(_rational, parts(as_number(number))))


def inexact(number: Value) -> Number:
    value = as_number(number)
    return to_float(value) if isinstance(value, int | float | Ratio) else complex(value)


def exact_integer_sqrt(number: Value) -> Value:
    whole = as_index(number)
    root = math.isqrt(whole)
    return Values((root, whole - root * root))


def expt(base: Value, exponent: Value) -> Number:
    number, power = as_number(base), as_number(exponent)
    if type(power) is int and type(number) is not float:
        return _integer_power(number, power)
    if isinstance(number, int | float | Ratio) and is_real(power):
        left, right = to_float(number), to_float(as_real(power))
        sign = math.copysign(1, left) if right % 2 == 1 else 1
        try:
            result: float | complex = left**right
        except (OverflowError, ZeroDivisionError):
            return sign * math.inf
        return result
    return complex(number) ** complex(power) if number != 0 else 0.0


def _integer_power(number: Number, power: int) -> Number:
    if power < 0:
        return _divide(1, _integer_power(number, -power))
    if isinstance(number, int | Ratio):
        return ratio(number.numerator**power, number.denominator**power)
    result: Number = 1
    for bit in f"{power:b}":
        result = result * result * number if bit == "1" else result * result
    return result
