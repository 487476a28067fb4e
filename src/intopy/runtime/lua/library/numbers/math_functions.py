"""The `math` library, but for random numbers.

Where Python raises an error, these give the infinity or NaN that C gives.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Final

from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import (
    MIN_INTEGER,
    Boolean,
    Value,
    exact_integer,
    false,
    true,
)
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_any,
    check_integer,
    check_number,
    to_integer,
)
from intopy.runtime.lua.operations.operators import less
from intopy.runtime.typed_lua.arithmetic import c_power, float_divide

__all__ = [
    "acos",
    "asin",
    "atan",
    "ceil",
    "cos",
    "cosh",
    "deg",
    "exp",
    "floor",
    "fmod",
    "frexp",
    "ldexp",
    "log",
    "log10",
    "modf",
    "rad",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "tointeger",
    "ult",
]

# The processor's own NaN, whose sign shows when it is printed.
_INVALID: Final = math.inf * 0.0


def check_float(value: Value, position: int) -> float:
    return float(value if type(value) is int else check_number(value, position))


@builtin
def lua_abs(number: Value = MISSING, *_: Value) -> int | float:
    if type(number) is int:
        return -number if MIN_INTEGER < number < 0 else number
    return abs(number if type(number) is float else check_float(number, 1))


@builtin
def floor(number: Value = MISSING, *_: Value) -> int | float:
    if type(number) is not float:
        if type(number) is int:
            return number
        number = check_float(number, 1)
    return math.floor(number) if -(2.0**63) <= number < 2.0**63 else number


@builtin
def ceil(number: Value = MISSING, *_: Value) -> int | float:
    if type(number) is not float:
        if type(number) is int:
            return number
        number = check_float(number, 1)
    return math.ceil(number) if -(2.0**63) <= number < 2.0**63 else number


@builtin
def modf(number: Value = MISSING, *_: Value) -> tuple[int | float, float]:
    if type(number) is not float:
        if type(number) is int:
            return number, 0.0
        number = check_float(number, 1)
    whole = int(number) if -(2.0**63) <= number < 2.0**63 else number
    return whole, 0.0 if number == whole else number - whole


@builtin
def fmod(left: Value = MISSING, right: Value = MISSING, *_: Value) -> int | float:
    if type(left) is int and type(right) is int:
        if not right:
            raise argument_error(2, "zero")
        return left % abs(right) if left >= 0 else -(-left % abs(right))
    divisor = right if type(right) is float else check_float(right, 2)
    dividend = left if type(left) is float else check_float(left, 1)
    try:
        return math.fmod(dividend, divisor)
    except ValueError:
        return _INVALID


@builtin
def sqrt(number: Value = MISSING, *_: Value) -> float:
    try:
        return math.sqrt(number if type(number) is float else check_float(number, 1))
    except ValueError:
        return _INVALID


@builtin
def sin(number: Value = MISSING, *_: Value) -> float:
    try:
        return math.sin(number if type(number) is float else check_float(number, 1))
    except ValueError:
        return _INVALID


@builtin
def cos(number: Value = MISSING, *_: Value) -> float:
    try:
        return math.cos(number if type(number) is float else check_float(number, 1))
    except ValueError:
        return _INVALID


@builtin
def tan(number: Value = MISSING, *_: Value) -> float:
    try:
        return math.tan(number if type(number) is float else check_float(number, 1))
    except ValueError:
        return _INVALID


@builtin
def asin(number: Value = MISSING, *_: Value) -> float:
    try:
        return math.asin(number if type(number) is float else check_float(number, 1))
    except ValueError:
        return math.nan


@builtin
def acos(number: Value = MISSING, *_: Value) -> float:
    try:
        return math.acos(number if type(number) is float else check_float(number, 1))
    except ValueError:
        return math.nan


@builtin
def exp(number: Value = MISSING, *_: Value) -> float:
    try:
        return math.exp(number if type(number) is float else check_float(number, 1))
    except OverflowError:
        return math.inf


@builtin
def atan(rise: Value = MISSING, run: Value = None, *_: Value) -> float:
    if type(rise) is not float:
        rise = check_float(rise, 1)
    if type(run) is not float:
        run = 1.0 if run is None else check_float(run, 2)
    # Python would drop the sign of a NaN.
    return run if run != run else rise if rise != rise else math.atan2(rise, run)


@builtin
def log(number: Value = MISSING, base: Value = None, *_: Value) -> float:
    if type(number) is not float:
        number = check_float(number, 1)
    if base is None:
        return math.log(number) if number > 0 else logarithm(math.log, number)
    base = check_float(base, 2)
    if base == 2:
        return logarithm(math.log2, number)
    if base == 10:
        return log10(number)
    return float_divide(logarithm(math.log, number), logarithm(math.log, base))


def logarithm(function: Callable[[float], float], number: float) -> float:
    if number < 0:
        return _INVALID
    return function(number) if number else -math.inf


@builtin
def deg(angle: Value = MISSING, *_: Value) -> float:
    return math.degrees(angle if type(angle) is float else check_float(angle, 1))


@builtin
def rad(angle: Value = MISSING, *_: Value) -> float:
    return math.radians(angle if type(angle) is float else check_float(angle, 1))


def _is_less(left: Value, right: Value) -> bool:
    """`min` and `max` take strings too, which under limits are paid for by length."""
    if type(left) is str and (meter := current_state().meter) is not None:
        meter.order(left, right)
    return less(left, right)


@builtin
def lua_min(least: Value = MISSING, other: Value = MISSING, *rest: Value) -> Value:
    if not rest and isinstance(least, (int, float)) and isinstance(other, (int, float)):
        return other if other < least else least
    if other is MISSING:
        return check_any(least, 1)
    for value in (other, *rest):
        if _is_less(value, least):
            least = value
    return least


@builtin
def lua_max(most: Value = MISSING, other: Value = MISSING, *rest: Value) -> Value:
    if not rest and isinstance(most, (int, float)) and isinstance(other, (int, float)):
        return other if most < other else most
    if other is MISSING:
        return check_any(most, 1)
    for value in (other, *rest):
        if _is_less(most, value):
            most = value
    return most


@builtin
def tointeger(value: Value = MISSING, *_: Value) -> int | None:
    if type(value) is float:
        return exact_integer(value)
    return value if type(value) is int else to_integer(check_any(value, 1))


@builtin
def lua_type(value: Value = MISSING, *_: Value) -> str | None:
    if type(value) is int:
        return "integer"
    if type(value) is float:
        return "float"
    check_any(value, 1)
    return None


@builtin
def ult(left: Value = MISSING, right: Value = MISSING, *_: Value) -> Boolean:
    is_below = check_integer(left, 1) % 2**64 < check_integer(right, 2) % 2**64
    return true if is_below else false


# Deprecated since 5.3, but stock Lua 5.4 is built with them.


@builtin
def cosh(number: Value = MISSING, *_: Value) -> float:
    try:
        return math.cosh(check_float(number, 1))
    except OverflowError:
        return math.inf


@builtin
def sinh(number: Value = MISSING, *_: Value) -> float:
    number = check_float(number, 1)
    try:
        return math.sinh(number)
    except OverflowError:
        return math.copysign(math.inf, number)


@builtin
def tanh(number: Value = MISSING, *_: Value) -> float:
    return math.tanh(check_float(number, 1))


@builtin
def lua_pow(base: Value = MISSING, exponent: Value = MISSING, *_: Value) -> float:
    return c_power(check_float(base, 1), check_float(exponent, 2))


@builtin
def frexp(number: Value = MISSING, *_: Value) -> tuple[float, int]:
    return math.frexp(check_float(number, 1))


@builtin
def ldexp(number: Value = MISSING, exponent: Value = MISSING, *_: Value) -> float:
    number = check_float(number, 1)
    # Lua casts the exponent to C's `int`.
    bits = (check_integer(exponent, 2) + 2**31) % 2**32 - 2**31
    try:
        return math.ldexp(number, bits)
    except OverflowError:
        return math.copysign(math.inf, number)


@builtin
def log10(number: Value = MISSING, *_: Value) -> float:
    number = check_float(number, 1)
    return math.nan if number < 0 else logarithm(math.log10, number)
