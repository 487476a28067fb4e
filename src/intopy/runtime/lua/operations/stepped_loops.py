"""The numeric `for` before Lua 5.4, which adds the step and compares with the limit.

A step of zero is no error.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Final, overload

from intopy.runtime.lua.core.errors import fault
from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.operations.arguments import to_number
from intopy.runtime.lua.operations.loops import integer_limit
from intopy.runtime.typed_lua.doubles import INTEGER_BITS

_EDGE: Final = 2**INTEGER_BITS


@overload
def lua53_range(first: int, limit: Value, step: int = 1) -> Iterable[int]: ...  # type: ignore[overload-overlap]
@overload
def lua53_range(first: Value, limit: Value, step: Value = 1) -> Iterable[float]: ...
def lua53_range(first: Value, limit: Value, step: Value = 1) -> Iterable[float]:
    last = _number(limit, "limit")
    if type(first) is int and type(step) is int:
        if type(last) is not int:
            last = integer_limit(last, step or 1)
        if step:
            return range(first, last + 1 if step > 0 else last - 1, step)
        return _stepped(first, last, 0, False)
    stride = float(_number(step, "step"))
    start = _number(first, "initial value") - stride + stride
    return _stepped(start, float(last), stride, stride > 0)


@overload
def double_range(first: int, limit: Value, step: int = 1) -> Iterable[int]: ...  # type: ignore[overload-overlap]
@overload
def double_range(first: Value, limit: Value, step: Value = 1) -> Iterable[float]: ...
def double_range(first: Value, limit: Value, step: Value = 1) -> Iterable[float]:
    """Lua 5.1 and 5.2 first go back a step, which may round."""
    if type(first) is int and type(step) is int:
        return _from_integer(first, limit, step, step > 0)
    start, last, stride = _floats(first, limit, step)
    return _stepped(start - stride + stride, last, stride, stride > 0)


@overload
def luajit_range(first: int, limit: Value, step: int = 1) -> Iterable[int]: ...  # type: ignore[overload-overlap]
@overload
def luajit_range(first: Value, limit: Value, step: Value = 1) -> Iterable[float]: ...
def luajit_range(first: Value, limit: Value, step: Value = 1) -> Iterable[float]:
    """LuaJIT goes by the step's sign, so zero counts up."""
    if type(first) is int and type(step) is int:
        return _from_integer(first, limit, step, step >= 0)
    start, last, stride = _floats(first, limit, step)
    return _stepped(start, last, stride, math.copysign(1.0, stride) > 0)


def _from_integer(
    first: int, limit: Value, step: int, is_rising: bool
) -> Iterable[float]:
    last = limit if type(limit) is int else _number(limit, "limit")
    if not step or last != last:
        return _stepped(first, last, step, is_rising)
    if -_EDGE < last < _EDGE:
        end = math.floor(last) + 1 if is_rising else math.ceil(last) - 1
        return range(first, end, step)
    if (last > 0) != is_rising:
        return _stepped(first, last, step, is_rising)
    integers = range(first, _EDGE if is_rising else -_EDGE, step)
    following = float(integers[-1] + step if integers else first)
    return chain(integers, _stepped(following, last, step, is_rising))


def _floats(first: Value, limit: Value, step: Value) -> tuple[float, float, float]:
    start = float(_number(first, "initial value"))
    return start, float(_number(limit, "limit")), float(_number(step, "step"))


def _number(value: Value, role: str) -> float:
    number = to_number(value)
    if number is None:
        raise fault(f"'for' {role} must be a number")
    return number


def _stepped(
    value: float, limit: float, step: float, is_rising: bool
) -> Iterator[float]:
    while value <= limit if is_rising else limit <= value:
        yield value
        value += step
