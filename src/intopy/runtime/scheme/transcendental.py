"""`(scheme inexact)` and `(scheme complex)`."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable

from intopy.runtime.scheme.number_text import polar
from intopy.runtime.scheme.numbers import abs_, divide_reals, is_exact
from intopy.runtime.scheme.tower import (
    Number,
    Ratio,
    Real,
    parts,
    ratio,
    rectangular,
    to_float,
)
from intopy.runtime.scheme.values import Value, as_number, as_real, fail


def _apply(
    on_real: Callable[[float], float],
    on_complex: Callable[[complex], complex],
    value: Value,
    exact_point: tuple[int, int],
) -> Number:
    """Each function has one exact argument at which its result is exact."""
    number = as_number(value)
    if type(number) is int and number == exact_point[0]:
        return exact_point[1]
    if isinstance(number, int | float | Ratio):
        number = to_float(number)
        try:
            return on_real(number)
        except OverflowError:
            return math.inf
        except ValueError:
            if math.isinf(number) and on_real is not math.log:
                return math.nan
    try:
        return on_complex(complex(number))
    except ValueError:
        fail("no value is defined for", value)


def exp(number: Value) -> Number:
    return _apply(math.exp, cmath.exp, number, (0, 1))


def log(number: Value, base: Value = None) -> Number:
    if base is not None:
        top, bottom = log(number), log(base)
        if isinstance(top, int | float) and isinstance(bottom, int | float):
            return divide_reals(top, bottom)
        return complex(top) / complex(bottom)
    if as_number(number) == 0:
        return -math.inf
    if type(number) is int and number > 1:
        return math.log(number)
    return _apply(math.log, cmath.log, number, (1, 0))


def sin(number: Value) -> Number:
    return _apply(math.sin, cmath.sin, number, (0, 0))


def cos(number: Value) -> Number:
    return _apply(math.cos, cmath.cos, number, (0, 1))


def tan(number: Value) -> Number:
    return _apply(math.tan, cmath.tan, number, (0, 0))


def asin(number: Value) -> Number:
    return _apply(math.asin, cmath.asin, number, (0, 0))


def acos(number: Value) -> Number:
    return _apply(math.acos, cmath.acos, number, (1, 0))


def atan(number: Value, across: Value = None) -> Number:
    if across is None:
        return _apply(math.atan, cmath.atan, number, (0, 0))
    return math.atan2(to_float(as_real(number)), to_float(as_real(across)))


def sqrt(value: Value) -> Number:
    if type(value) is float and not value < 0:
        return math.sqrt(value)
    number = as_number(value)
    if isinstance(number, int | Ratio):
        if number < 0:
            return rectangular(0, as_real(sqrt(-number)))
        top, bottom = number.as_integer_ratio()
        root = ratio(math.isqrt(top), math.isqrt(bottom))
        if root * root == number or top // bottom >> 1000:
            return root if root * root == number else to_float(root)
        return math.sqrt(to_float(number))
    # R7RS puts the root of a negative number on the positive imaginary axis.
    return cmath.sqrt(complex(number) + 0j)


def _inexact_parts(value: Value) -> tuple[float, ...]:
    return () if is_exact(value) else tuple(map(float, parts(as_number(value))))


def is_finite(number: Value) -> bool:
    return all(map(math.isfinite, _inexact_parts(number)))


def is_infinite(number: Value) -> bool:
    return any(map(math.isinf, _inexact_parts(number)))


def is_nan(number: Value) -> bool:
    return any(map(math.isnan, _inexact_parts(number)))


def make_rectangular(real: Value, imag: Value) -> Number:
    return rectangular(as_real(real), as_real(imag))


def make_polar(size: Value, angle: Value) -> Number:
    return polar(as_real(size), as_real(angle))


def real_part(number: Value) -> Real:
    return parts(as_number(number))[0]


def imag_part(number: Value) -> Real:
    return parts(as_number(number))[1]


def magnitude(value: Value) -> Real:
    number = as_number(value)
    if type(number) is complex:
        return math.hypot(number.real, number.imag)
    real, imag = parts(number)
    return abs_(real) if imag == 0 else as_real(sqrt(real * real + imag * imag))


def angle(value: Value) -> Real:
    real, imag = parts(as_number(value))
    if is_exact(value) and imag == 0 and real >= 0:
        return 0
    return math.atan2(to_float(imag), to_float(real))
