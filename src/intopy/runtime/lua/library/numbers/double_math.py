"""The functions of `math` that differ where every number is a double."""

from __future__ import annotations

import math
from typing import Final

from intopy.runtime.lua.core.errors import throw
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state, metamethod
from intopy.runtime.lua.core.values import Value, type_name
from intopy.runtime.lua.library.numbers import math_functions
from intopy.runtime.lua.library.numbers.math_functions import check_float, logarithm
from intopy.runtime.lua.operations.arguments import MISSING, check_number, to_number
from intopy.runtime.lua.operations.calls import call
from intopy.runtime.typed_lua.arithmetic import float_divide
from intopy.runtime.typed_lua.doubles import double_ceil, double_floor, simplest

_RADIANS_PER_DEGREE: Final = math.pi / 180


@builtin
def floor(number: Value = MISSING, *_: Value) -> float:
    if type(number) is int:
        return number
    return double_floor(number if type(number) is float else check_float(number, 1))


@builtin
def ceil(number: Value = MISSING, *_: Value) -> float:
    if type(number) is int:
        return number
    return double_ceil(number if type(number) is float else check_float(number, 1))


@builtin
def modf(number: Value = MISSING, *_: Value) -> tuple[float, float]:
    fraction, whole = math.modf(check_number(number, 1))
    return simplest(whole), fraction


@builtin
def fmod(left: Value = MISSING, right: Value = MISSING, *_: Value) -> float:
    if type(left) is int and type(right) is int and left >= 0 and right > 0:
        return left % right
    return math_functions.fmod(*_check_floats(left, right))


def _check_floats(left: Value, right: Value) -> tuple[float, float]:
    is_number = type(left) is float or type(left) is int
    if not is_number and not current_state().version.checks_arguments_in_order:
        check_float(right, 2)
    return check_float(left, 1), check_float(right, 2)


@builtin
def atan(slope: Value = MISSING, *_: Value) -> float:
    return math.atan(slope if type(slope) is float else check_float(slope, 1))


@builtin
def atan2(rise: Value = MISSING, run: Value = MISSING, *_: Value) -> float:
    return math_functions.atan(*_check_floats(rise, run))


@builtin
def deg(angle: Value = MISSING, *_: Value) -> float:
    return check_float(angle, 1) / _RADIANS_PER_DEGREE


@builtin
def luajit_deg(angle: Value = None, *_: Value) -> Value:
    return _scaled(angle, 180 / math.pi)


@builtin
def luajit_rad(angle: Value = None, *_: Value) -> Value:
    return _scaled(angle, _RADIANS_PER_DEGREE)


def _scaled(angle: Value, factor: float) -> Value:
    """LuaJIT multiplies in Lua, so `__mul` applies and an error names no variable."""
    if (number := to_number(angle)) is not None:
        return number * factor
    handler = metamethod(angle, "__mul")
    if handler is None and (handler := metamethod(factor, "__mul")) is None:
        raise throw(f"attempt to perform arithmetic on a {type_name(angle)} value")
    return call(handler, angle, factor)


@builtin
def natural_log(number: Value = MISSING, *_: Value) -> float:
    return logarithm(math.log, check_float(number, 1))


@builtin
def log(number: Value = MISSING, base: Value = None, *_: Value) -> float:
    number = check_float(number, 1)
    if base is None:
        return logarithm(math.log, number)
    if (base := check_float(base, 2)) == 10:
        return math_functions.log10(number)
    return float_divide(logarithm(math.log, number), logarithm(math.log, base))


@builtin
def luajit_log(number: Value = MISSING, base: Value = MISSING, *_: Value) -> float:
    number = check_float(number, 1)
    if base is MISSING:
        return logarithm(math.log, number)
    scale = float_divide(1, logarithm(math.log2, check_float(base, 2)))
    return logarithm(math.log2, number) * scale


@builtin
def lua_min(first: Value = MISSING, *rest: Value) -> float:
    least = check_number(first, 1)
    for position, value in enumerate(rest, 2):
        if (number := check_number(value, position)) < least:
            least = number
    return least


@builtin
def lua_max(first: Value = MISSING, *rest: Value) -> float:
    most = check_number(first, 1)
    for position, value in enumerate(rest, 2):
        if (number := check_number(value, position)) > most:
            most = number
    return most


# LuaJIT's take the later of two numbers that have no order, as a NaN or two zeros.


@builtin
def luajit_min(first: Value = MISSING, *rest: Value) -> float:
    least = check_number(first, 1)
    for position, value in enumerate(rest, 2):
        if not least < (number := check_number(value, position)):
            least = number
    return least


@builtin
def luajit_max(first: Value = MISSING, *rest: Value) -> float:
    most = check_number(first, 1)
    for position, value in enumerate(rest, 2):
        if not most > (number := check_number(value, position)):
            most = number
    return most
