"""What is known of a value: its kinds, an integer's range, and where it was made."""

from __future__ import annotations

from typing import Final, NamedTuple, TypeAlias

from intopy.analysis import ranges
from intopy.languages.monkey import nodes
from intopy.runtime.integers import MAX_INTEGER, MIN_INTEGER

NULL: Final = 1
FALSE: Final = 2
TRUE: Final = 4
INTEGER: Final = 8
STRING: Final = 16
EMPTY_ARRAY: Final = 32
NONEMPTY_ARRAY: Final = 64
HASH: Final = 128
FUNCTION: Final = 256
QUOTE: Final = 512
BOOLEAN: Final = FALSE | TRUE
ARRAY: Final = EMPTY_ARRAY | NONEMPTY_ARRAY

# The node that made a function, an array or a hash, or a built-in function's name.
Origin: TypeAlias = nodes.Expression | str
# The origin of a value that comes from unknown code.
UNKNOWN: Final = "unknown"

_OPERATIONS: Final = {
    "+": ranges.add,
    "-": ranges.subtract,
    "*": ranges.multiply,
    "/": ranges.truncating_divide,
}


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
LENGTH: Final = Type(INTEGER, 0, ranges.LONGEST)


def join(first: Type, second: Type) -> Type:
    if first is second or not second.kinds:
        return first
    if not first.kinds:
        return second
    low, high = min(first.low, second.low), max(first.high, second.high)
    return Type(first.kinds | second.kinds, low, high, first.origins | second.origins)


def widened(old: Type, new: Type) -> Type:
    if not old.kinds & INTEGER:
        return new
    return Type(new.kinds, *ranges.widen(old, new, is_coarse=False), new.origins)


def exactly(number: int) -> Type:
    return Type(INTEGER, *ranges.between(number, number))


def arithmetic(operator: str, left: Type, right: Type) -> Type:
    """The result for two integers."""
    return Type(INTEGER, *_OPERATIONS[operator](left, right))


def compared(value: Type, operator: str, other: Type) -> Type:
    """What is left of a type if `value operator other` holds for an integer `other`."""
    low, high = value.low, value.high
    if operator in ("<", "<=", "=="):
        high = min(high, ranges.below(other.high) if operator == "<" else other.high)
    if operator in (">", ">=", "=="):
        low = max(low, ranges.above(other.low) if operator == ">" else other.low)
    if operator == "!=" and other.low == other.high:
        low = ranges.above(low) if low == other.low else low
        high = ranges.below(high) if high == other.low else high
    if low > high:
        return value
    narrowed = value._replace(low=low, high=high)
    return narrowed if operator == "!=" else narrowed.limited_to(INTEGER)
