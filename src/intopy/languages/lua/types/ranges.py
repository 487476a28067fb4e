"""Integer ranges, and the rule that a counter never overflows.

A bound of exactly `COUNTER` says more than its number does: that the value is at most
`SMALL`, plus `STEP` for each addition that the run has made so far. One more small step
keeps that true, and reaching `COUNTER` would take over 2^51 of them, which is years.
Every other bound between `SMALL` and `COUNTER` is moved out past it, so that no value
made in another way, such as the sum of two counters, passes for one.
"""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.types.lattice import (
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    Type,
)

STEP: Final = 256
SMALL: Final = 2**56
COUNTER: Final = 2**60
# No address space holds a longer string or list of values.
LONGEST: Final = 2**48

ANY_INTEGER: Final = Type(INTEGER)
LENGTH: Final = Type(INTEGER, 0, LONGEST)

_HIGHS: Final = (0, 255, 2**32 - 1, 2 * LONGEST, COUNTER, MAX_INTEGER)
_LOWS: Final = (1, 0, -1, -(2**32), -COUNTER, MIN_INTEGER)


def fits(low: int, high: int) -> bool:
    return low >= MIN_INTEGER and high <= MAX_INTEGER


def between(low: int, high: int) -> Type:
    """The integers whose exact value, before any wrapping, lies in this range."""
    if not fits(low, high):
        return ANY_INTEGER
    if SMALL < high <= COUNTER:
        high = COUNTER + 1
    if -COUNTER <= low < -SMALL:
        low = -COUNTER - 1
    return Type(INTEGER, low, high)


def is_step(value: Type) -> bool:
    return value.low >= -STEP and value.high <= STEP


def counts_from(bound: int) -> bool:
    """Whether small steps from below this upper bound stay within `COUNTER`."""
    return bound <= SMALL or bound == COUNTER


def add(left: Type, right: Type) -> Type:
    total = between(left.low + right.low, left.high + right.high)
    if total.low >= -SMALL and total.high <= SMALL or total is ANY_INTEGER:
        return total
    if not is_step(right):
        if not is_step(left):
            return total
        left = right
    low = max(total.low, -COUNTER) if counts_from(-left.low) else total.low
    high = min(total.high, COUNTER) if counts_from(left.high) else total.high
    return Type(INTEGER, low, high)


def negate(operand: Type) -> Type:
    if operand.low == MIN_INTEGER:
        return ANY_INTEGER
    return Type(INTEGER, -operand.high, -operand.low)


def subtract(left: Type, right: Type) -> Type:
    return ANY_INTEGER if right.low == MIN_INTEGER else add(left, negate(right))


def product_bounds(left: Type, right: Type) -> tuple[int, int]:
    corners = (
        left.low * right.low,
        left.low * right.high,
        left.high * right.low,
        left.high * right.high,
    )
    return min(corners), max(corners)


def multiply(left: Type, right: Type) -> Type:
    return between(*product_bounds(left, right))


def floor_divide(left: Type, right: Type) -> Type:
    if right.low < 0:
        largest = max(-left.low, left.high)
        return between(-largest, largest)
    least, most = max(right.low, 1), max(right.high, 1)
    quotient = between(
        min(left.low // least, left.low // most),
        max(left.high // least, left.high // most),
    )
    # Division moves a value towards zero, so a counter remains one.
    return Type(
        INTEGER,
        max(quotient.low, min(left.low, 0)),
        min(quotient.high, max(left.high, 0)),
    )


def below(bound: int) -> int:
    """The upper bound of a value that is less than one with this upper bound."""
    return bound - 1 if bound <= SMALL or bound > COUNTER + 1 else bound


def above(bound: int) -> int:
    return -below(-bound)


def modulo(left: Type, right: Type) -> Type:
    return Type(INTEGER, min(above(right.low), 0), max(below(right.high), 0))


def bitwise_and(left: Type, right: Type) -> Type:
    # A constant mask alone gives a range that holds at once on every turn of a loop.
    if 0 <= right.low == right.high:
        return Type(INTEGER, 0, right.high)
    highs = [side.high for side in (left, right) if side.low >= 0]
    return Type(INTEGER, 0, min(highs)) if highs else ANY_INTEGER


def bitwise_or(left: Type, right: Type) -> Type:
    """Also holds for exclusive or."""
    if left.low < 0 or right.low < 0:
        return ANY_INTEGER
    return between(0, (1 << max(left.high, right.high).bit_length()) - 1)


def shift_left(left: Type, right: Type) -> Type:
    if right.low < 0 or right.high > 63:
        return ANY_INTEGER
    return multiply(left, Type(INTEGER, 1 << right.low, 1 << right.high))


def shift_right(left: Type, right: Type) -> Type:
    if right.low < 0:
        return ANY_INTEGER
    largest = left.high if left.low >= 0 else 2**64 - 1
    return between(0, largest >> min(right.low, 64))


def widen(old: Type, new: Type, is_hurried: bool) -> Type:
    """Moves each bound that grew out to the next of a few fixed ones."""
    lows, highs = (_LOWS[-2:], _HIGHS[-2:]) if is_hurried else (_LOWS, _HIGHS)
    low, high = new.low, new.high
    if low < old.low:
        low = next(bound for bound in lows if bound <= new.low)
    if high > old.high:
        high = next(bound for bound in highs if bound >= new.high)
    return Type(new.kinds, low, high)
