"""What is known of a value: its kinds, an integer's range, and where it was made."""

from __future__ import annotations

from typing import Final, NamedTuple, TypeAlias

from intopy.languages.monkey import nodes
from intopy.runtime.integers import MAX_INTEGER, MIN_INTEGER

NULL: Final = 1
FALSE: Final = 2
TRUE: Final = 4
INTEGER: Final = 8
STRING: Final = 16
EMPTY_ARRAY: Final = 32
FULL_ARRAY: Final = 64
HASH: Final = 128
FUNCTION: Final = 256
QUOTE: Final = 512
BOOLEAN: Final = FALSE | TRUE
ARRAY: Final = EMPTY_ARRAY | FULL_ARRAY

# The node that made a function, an array or a hash, or a built-in function's name.
Origin: TypeAlias = nodes.Expression | str
# Stands for whatever analysis can't follow.
UNKNOWN: Final = "unknown"

# A number that starts within `_MODEST` and moves by small steps stays within `_COUNTER`
# in any real run. No other bound may take that value.
_MODEST: Final = 2**53
_SMALL_STEP: Final = 256
_COUNTER: Final = 2**60
_WIDER_BOUNDS: Final = (-1, 0, 2**31, _COUNTER)


class Type(NamedTuple):
    """The range is empty unless the value may be an integer."""

    kinds: int
    low: int = MAX_INTEGER
    high: int = MIN_INTEGER
    origins: frozenset[Origin] = frozenset()

    def is_only(self, kinds: int) -> bool:
        return bool(self.kinds) and not self.kinds & ~kinds

    def limited_to(self, kinds: int) -> Type:
        if not kinds & INTEGER:
            return Type(self.kinds & kinds, origins=self.origins)
        if kinds == INTEGER:
            return Type(self.kinds & kinds, self.low, self.high)
        return self._replace(kinds=self.kinds & kinds)


NEVER: Final = Type(0)
ANY_INTEGER: Final = Type(INTEGER, MIN_INTEGER, MAX_INTEGER)
ANY: Final = Type(2 * QUOTE - 1, MIN_INTEGER, MAX_INTEGER, frozenset({UNKNOWN}))
LENGTH: Final = Type(INTEGER, 0, 2**48)


def join(first: Type, second: Type) -> Type:
    if first is second or not second.kinds:
        return first
    if not first.kinds:
        return second
    low, high = min(first.low, second.low), max(first.high, second.high)
    return Type(first.kinds | second.kinds, low, high, first.origins | second.origins)


def widened(old: Type, new: Type) -> Type:
    """Moves a bound that is growing to one of a few values, so that growth ends."""
    if not old.kinds & INTEGER:
        return new
    low = new.low if new.low == old.low else max(-_wider(-new.low), MIN_INTEGER)
    high = new.high if new.high == old.high else min(_wider(new.high), MAX_INTEGER)
    return new._replace(low=low, high=high)


def _wider(high: int) -> int:
    return next((bound for bound in _WIDER_BOUNDS if high <= bound), -MIN_INTEGER)


def _plain(high: int) -> int:
    """An upper bound that can't be taken for a counter's."""
    return high if high <= _MODEST else max(high, _COUNTER + 1)


def _sum(first: int, second: int) -> int:
    if max(first, second) == _COUNTER and min(first, second) <= _SMALL_STEP:
        return _COUNTER
    return _plain(first + second)


def exactly(number: int) -> Type:
    return Type(INTEGER, -_plain(-number), _plain(number))


def arithmetic(operator: str, left: Type, right: Type) -> Type | None:
    """The result for two integers, or None if it may overflow."""
    if operator == "-":
        operator, right = "+", Type(INTEGER, -right.high, -right.low)
    if operator == "+":
        low, high = -_sum(-left.low, -right.low), _sum(left.high, right.high)
    elif operator == "*":
        ends = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
        low, high = -_plain(-min(ends)), _plain(max(ends))
    elif right.low >= 0:
        least = max(right.low, 1)
        low, high = -_share(-left.low, least), _share(left.high, least)
    else:
        high = max(left.high, -left.low)
        low = max(-high, MIN_INTEGER)
    return (
        Type(INTEGER, low, high) if low >= MIN_INTEGER and high <= MAX_INTEGER else None
    )


def remainder(left: Type, right: Type) -> Type:
    """What a truncating division leaves, which has the sign of the dividend."""
    most = _plain(max(right.high - 1, -right.low - 1, 0))
    return Type(INTEGER, -most if left.low < 0 else 0, most if left.high > 0 else 0)


def _share(high: int, divisor: int) -> int:
    return high if high == _COUNTER else _plain(max(high, 0) // divisor)


def compared(value: Type, operator: str, other: Type) -> Type:
    """What is left of a type, given that its value compares so with an integer."""
    low, high = value.low, value.high
    if operator in ("<", "<=", "=="):
        high = min(high, _sum(other.high, -(operator == "<")))
    if operator in (">", ">=", "=="):
        low = max(low, -_sum(-other.low, -(operator == ">")))
    if operator == "!=" and other.low == other.high:
        low, high = low + (low == other.low), high - (high == other.low)
    if low > high:
        return value
    narrowed = value._replace(low=low, high=high)
    return narrowed if operator == "!=" else narrowed.limited_to(INTEGER)
