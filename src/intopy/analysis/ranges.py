"""Interval analysis of 64-bit integers, with the rule that a counter never overflows.

A counter is a value that starts within `SMALL` and moves by at most `STEP` at a time.
To reach `COUNTER` it would need over 2^51 steps, which take years, so it is assumed not
to. A bound of exactly `COUNTER` marks a counter, and survives adding another step. Any
other bound between `SMALL` and `COUNTER` is moved just past `COUNTER`, so that no other
value, such as the sum of two counters, is taken for one.
"""

from __future__ import annotations

from typing import Final, NamedTuple, Protocol

from intopy.runtime.integers import MAX_INTEGER, MIN_INTEGER

STEP: Final = 256
SMALL: Final = 2**56
COUNTER: Final = 2**60
# No address space holds a longer string or list of values.
LONGEST: Final = 2**48


class Bounded(Protocol):
    """A `Range`, or a language's own type with the same two inclusive bounds."""

    @property
    def low(self) -> int: ...
    @property
    def high(self) -> int: ...


class Range(NamedTuple):
    low: int
    high: int


FULL: Final = Range(MIN_INTEGER, MAX_INTEGER)

_HIGHS: Final = (0, 255, 2**32 - 1, 2 * LONGEST, COUNTER, MAX_INTEGER)
_LOWS: Final = (1, 0, -1, -(2**32), -COUNTER, MIN_INTEGER)


def fits(low: int, high: int) -> bool:
    return low >= MIN_INTEGER and high <= MAX_INTEGER


def between(low: int, high: int) -> Range:
    """The integers whose exact value, before any wrapping, lies in this range."""
    if not fits(low, high):
        return FULL
    if SMALL < high <= COUNTER:
        high = COUNTER + 1
    if -COUNTER <= low < -SMALL:
        low = -COUNTER - 1
    return Range(low, high)


def is_step(value: Bounded) -> bool:
    return value.low >= -STEP and value.high <= STEP


def counts_from(bound: int) -> bool:
    """Whether small steps from below this upper bound stay within `COUNTER`."""
    return bound <= SMALL or bound == COUNTER


def add(left: Bounded, right: Bounded) -> Range:
    total = between(left.low + right.low, left.high + right.high)
    if total.low >= -SMALL and total.high <= SMALL or total is FULL:
        return total
    if not is_step(right):
        if not is_step(left):
            return total
        left = right
    low = max(total.low, -COUNTER) if counts_from(-left.low) else total.low
    high = min(total.high, COUNTER) if counts_from(left.high) else total.high
    return Range(low, high)


def negate(operand: Bounded) -> Range:
    if operand.low == MIN_INTEGER:
        return FULL
    return Range(-operand.high, -operand.low)


def subtract(left: Bounded, right: Bounded) -> Range:
    return FULL if right.low == MIN_INTEGER else add(left, negate(right))


def product_bounds(left: Bounded, right: Bounded) -> tuple[int, int]:
    corners = (
        left.low * right.low,
        left.low * right.high,
        left.high * right.low,
        left.high * right.high,
    )
    return min(corners), max(corners)


def multiply(left: Bounded, right: Bounded) -> Range:
    return between(*product_bounds(left, right))


def may_overflow(operator: str, left: Bounded, right: Bounded) -> bool:
    """Whether the exact result of `+`, `-` or `*` may need more than 64 bits."""
    if operator == "+":
        return not fits(left.low + right.low, left.high + right.high)
    if operator == "-":
        return not fits(left.low - right.high, left.high - right.low)
    return not fits(*product_bounds(left, right))


def floor_divide(left: Bounded, right: Bounded) -> Range:
    if right.low < 0:
        largest = max(-left.low, left.high)
        return between(-largest, largest)
    least, most = max(right.low, 1), max(right.high, 1)
    quotient = between(
        min(left.low // least, left.low // most),
        max(left.high // least, left.high // most),
    )
    # Division moves a value towards zero, so a counter remains one.
    return Range(
        max(quotient.low, min(left.low, 0)),
        min(quotient.high, max(left.high, 0)),
    )


def truncating_divide(left: Bounded, right: Bounded) -> Range:
    """Rounds towards zero, so it lies between the floored quotient and 0."""
    floored = floor_divide(left, right)
    return Range(floored.low, max(floored.high, 0))


def below(bound: int) -> int:
    """The upper bound of a value that is less than one with this upper bound."""
    return bound - 1 if bound <= SMALL or bound > COUNTER + 1 else bound


def above(bound: int) -> int:
    return -below(-bound)


def modulo(left: Bounded, right: Bounded) -> Range:
    """What `floor_divide` leaves, which has the sign of `right`."""
    return Range(min(above(right.low), 0), max(below(right.high), 0))


def remainder(left: Bounded, right: Bounded) -> Range:
    """What `truncating_divide` leaves, which has the sign of `left`."""
    low, high = modulo(left, right)
    largest = max(-low, high)
    return Range(-largest if left.low < 0 else 0, largest if left.high > 0 else 0)


def bitwise_and(left: Bounded, right: Bounded) -> Range:
    # A constant mask alone gives a range that no later iteration of a loop widens.
    if 0 <= right.low == right.high:
        return Range(0, right.high)
    highs = [side.high for side in (left, right) if side.low >= 0]
    return Range(0, min(highs)) if highs else FULL


def bitwise_or(left: Bounded, right: Bounded) -> Range:
    """Also holds for exclusive or."""
    if left.low < 0 or right.low < 0:
        return FULL
    return between(0, (1 << max(left.high, right.high).bit_length()) - 1)


def shift_left(left: Bounded, right: Bounded) -> Range:
    if right.low < 0 or right.high > 63:
        return FULL
    return multiply(left, Range(1 << right.low, 1 << right.high))


def shift_right(left: Bounded, right: Bounded) -> Range:
    if right.low < 0:
        return FULL
    largest = left.high if left.low >= 0 else 2**64 - 1
    return between(0, largest >> min(right.low, 64))


def widen(old: Bounded, new: Bounded, is_coarse: bool) -> Range:
    """Moves each bound that grew to the next of a few thresholds, so growth ends.

    With `is_coarse` there are only two, which takes fewer steps.
    """
    lows, highs = (_LOWS[-2:], _HIGHS[-2:]) if is_coarse else (_LOWS, _HIGHS)
    low, high = new.low, new.high
    if low < old.low:
        low = next(bound for bound in lows if bound <= new.low)
    if high > old.high:
        high = next(bound for bound in highs if bound >= new.high)
    return Range(low, high)
