"""Rules for types where every number is a double, which Python may hold as an `int`.

`INTEGER` then says that it is held so. Where an `int` could get too large, or Lua could
give -0, a result may be a `FLOAT` too.

The bounds are those of `analysis.ranges`, but read on a smaller scale. One between
`_COUNT` and `COUNTER` marks a length or a counter, which is assumed to stay near or
below `_COUNT`: with steps of `_STEP`, it would take weeks to get from there to 10^14.
Any larger bound stands for the largest `int`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, TypeAlias

from intopy.analysis import ranges
from intopy.analysis.ranges import COUNTER, Range
from intopy.languages.lua.types import operations
from intopy.languages.lua.types.lattice import (
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    NUMBER,
    STRING,
    Type,
)
from intopy.runtime.typed_lua.doubles import INTEGER_BITS

# The type of an operator's result, from two operands that are held as `int`.
IntegerRule: TypeAlias = Callable[[Type, Type], Type]

_LARGEST: Final = 1 << INTEGER_BITS
_COUNT: Final = _LARGEST // 2
_STEP: Final = 2
_FLOAT: Final = Type(FLOAT)


def extent(value: Type) -> Range:
    """The least and the greatest `int` that its bounds stand for."""
    return Range(-_reach(-value.low), _reach(value.high))


def _reach(high: int) -> int:
    return _LARGEST if high > COUNTER else max(min(high, _COUNT), -_COUNT)


def between(low: int, high: int) -> Type:
    """The type of the whole numbers in a range, but for -0."""
    kinds = INTEGER if low >= -_LARGEST and high <= _LARGEST else NUMBER
    return Type(kinds, -_bound(-low), _bound(high))


def _bound(high: int) -> int:
    return MAX_INTEGER if high > _COUNT else max(high, -_COUNT)


def _is_step(value: Type) -> bool:
    return value.low >= -_STEP and value.high <= _STEP


def add(left: Type, right: Type) -> Type:
    if _is_step(left):
        left, right = right, left
    first, second = extent(left), extent(right)
    low, high = first.low + second.low, first.high + second.high
    total = between(low, high)
    if _is_step(right):
        if left.low >= -COUNTER and low < -_COUNT:
            total = total._replace(low=-COUNTER)
        if left.high <= COUNTER and high > _COUNT:
            total = total._replace(high=COUNTER)
    return total


def subtract(left: Type, right: Type) -> Type:
    return add(left, Type(INTEGER, -right.high, -right.low))


def product_may_be_minus_zero(left: Type, right: Type) -> bool:
    return (may_be_zero(left) and right.low < 0) or (
        may_be_zero(right) and left.low < 0
    )


def may_be_zero(value: Type) -> bool:
    return value.low <= 0 <= value.high


def multiply(left: Type, right: Type) -> Type:
    product = between(*ranges.product_bounds(extent(left), extent(right)))
    return _or_float(product, product_may_be_minus_zero(left, right))


def negate(_: Type, operand: Type) -> Type:
    low, high = extent(operand)
    return _or_float(between(-high, -low), may_be_zero(operand))


def _or_float(value: Type, may_be_float: bool) -> Type:
    return value._replace(kinds=NUMBER) if may_be_float else value


def arithmetic(
    on_integers: IntegerRule, left: Type, right: Type, is_whole_program: bool
) -> Type:
    """For `+`, `-` and `*`."""
    usual = operations.arithmetic(lambda *_: ranges.FULL, left, right, is_whole_program)
    if not usual.is_only(NUMBER) or not usual.may_be(INTEGER):
        return usual
    return _or_float(on_integers(left, right), usual.may_be(FLOAT))


def modulo(left: Type, right: Type, is_whole_program: bool) -> Type:
    """A float's remainder by an `int` is an `int` where it can be."""
    usual = operations.arithmetic(None, left, right, is_whole_program)
    if usual != _FLOAT or not right.may_be(INTEGER):
        return usual
    may_be_float = bool((left.kinds | right.kinds) & (FLOAT | STRING))
    rest = Type(INTEGER, *ranges.modulo(left, right))
    return _or_float(rest, may_be_float or may_be_zero(right))


def loop_variable(first: Type, limit: Type, step: Type) -> Type:
    usual = operations.loop_variable(first, limit, step)
    if not usual.may_be(INTEGER):
        return usual
    has_end = not limit.may_be(FLOAT | STRING)
    low, high, may_be_float = usual.low, usual.high, usual.may_be(FLOAT)
    if step.high > 0 and not (_is_step(step) and first.high <= COUNTER):
        high = max(first.high, limit.high) if has_end else MAX_INTEGER
        may_be_float |= not has_end
    if step.low < 0 and not (_is_step(step) and first.low >= -COUNTER):
        low = min(first.low, limit.low) if has_end else -MAX_INTEGER
        may_be_float |= not has_end
    return _or_float(Type(INTEGER, low, high), may_be_float)
