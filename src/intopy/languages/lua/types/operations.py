"""Pure functions on types, from which the table of primitives builds its rules.

`is_whole_program` says that only tables and userdata can have metamethods besides the
standard ones of strings. Otherwise any value may have any.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, TypeAlias

from intopy.analysis import ranges
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_INTEGER,
    ANY_KIND,
    BOOLEAN,
    FALSE,
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    NEVER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
    TRUE,
    USERDATA,
    Type,
)

OBJECT: Final = TABLE | USERDATA
TRUTHY: Final = ANY_KIND & ~(NIL | FALSE)
# The range of an operator's result, from two integer operands.
RangeRule: TypeAlias = Callable[[Type, Type], ranges.Range]

_FLOAT: Final = Type(FLOAT)
_STRING: Final = Type(STRING)


def join(first: Type, second: Type) -> Type:
    """The union; `first` itself when that holds all of `second`."""
    if first is second or first is ANY:
        return first
    if first is NEVER and second.kinds & INTEGER:
        return second
    kinds, low, high = first
    other_kinds, other_low, other_high = second
    if not other_kinds & INTEGER:
        other_low, other_high = low, high
    elif kinds & INTEGER:
        if low < other_low:
            other_low = low
        if high > other_high:
            other_high = high
    other_kinds |= kinds
    if other_kinds == kinds and other_low == low and other_high == high:
        return first
    joined = other_kinds, other_low, other_high
    return second if joined == second else Type(*joined)


def restrict(value: Type, kinds: int) -> Type:
    """The values that are of these kinds."""
    kinds &= value.kinds
    if kinds == value.kinds:
        return value
    return Type(kinds, value.low, value.high) if kinds & INTEGER else Type(kinds)


def clip(value: Type, low: int, high: int) -> Type:
    """The values but for integers outside this range."""
    if not value.kinds & INTEGER or (low <= value.low and value.high <= high):
        return value
    low, high = max(low, value.low), min(high, value.high)
    return Type(value.kinds, low, high) if low <= high else restrict(value, ~INTEGER)


def to_integer(value: Type) -> Type:
    """The integer that a value gives where Lua converts it to one."""
    if value.kinds & (FLOAT | STRING):
        return ANY_INTEGER
    return restrict(value, INTEGER)


def _to_number(value: Type) -> Type:
    return Type(NUMBER) if value.kinds & STRING else restrict(value, NUMBER)


def arithmetic(
    on_integers: RangeRule | None, left: Type, right: Type, is_whole_program: bool
) -> Type:
    """Without a rule for integers, the operator converts them to floats."""
    if not left.kinds or not right.kinds:
        return NEVER
    kinds = left.kinds | right.kinds
    if kinds & ~NUMBER:
        if not is_whole_program or kinds & OBJECT:
            return ANY
        left, right = _to_number(left), _to_number(right)
        if not left.kinds or not right.kinds:
            return NEVER
        kinds = left.kinds | right.kinds
    if on_integers is None or not left.kinds & right.kinds & INTEGER:
        return _FLOAT
    result = Type(INTEGER, *on_integers(left, right))
    return join(result, _FLOAT) if kinds & FLOAT else result


def bitwise(
    on_integers: RangeRule, left: Type, right: Type, is_whole_program: bool
) -> Type:
    if not left.kinds or not right.kinds:
        return NEVER
    kinds = left.kinds | right.kinds
    if kinds != INTEGER:
        # Even a float goes to a metamethod, if it has a fraction.
        if not is_whole_program or kinds & OBJECT:
            return ANY
        left, right = to_integer(left), to_integer(right)
        if not left.kinds or not right.kinds:
            return NEVER
    return Type(INTEGER, *on_integers(left, right))


def concatenate(left: Type, right: Type, is_whole_program: bool) -> Type:
    if not left.kinds or not right.kinds:
        return NEVER
    with_metamethods = OBJECT if is_whole_program else ~(STRING | NUMBER)
    return ANY if (left.kinds | right.kinds) & with_metamethods else _STRING


def cannot_overflow(operator: str, left: Type, right: Type) -> bool:
    """Whether `+`, `-` or `*` on two numbers is exact whenever both are integers."""
    if (left.kinds | right.kinds) & ~NUMBER or not left.kinds & right.kinds & INTEGER:
        return False
    return not ranges.may_overflow(operator, left, right)


def loop_variable(first: Type, limit: Type, step: Type) -> Type:
    """The values that a numeric `for` gives its variable."""
    if not first.kinds or not limit.kinds or not step.kinds:
        return NEVER
    result = _FLOAT if (first.kinds | step.kinds) & (FLOAT | STRING) else NEVER
    if not first.kinds & step.kinds & INTEGER:
        return result
    if limit.kinds & (FLOAT | STRING):
        limit = ANY_INTEGER
    low, high = first.low, first.high
    is_counter = ranges.is_step(step)
    if step.high > 0:
        is_bounded = is_counter and ranges.counts_from(first.high)
        reach = min(limit.high, ranges.COUNTER) if is_bounded else limit.high
        high = max(high, reach)
    if step.low < 0:
        is_bounded = is_counter and ranges.counts_from(-first.low)
        reach = max(limit.low, -ranges.COUNTER) if is_bounded else limit.low
        low = min(low, reach)
    return join(result, Type(INTEGER, low, high))


def if_equal(value: Type, other: Type) -> Type:
    """What is left of `value` once it has been found equal to `other`."""
    if other.kinds & FLOAT:
        return restrict(value, other.kinds | INTEGER)
    if other.kinds & INTEGER:
        return clip(restrict(value, other.kinds | FLOAT), other.low, other.high)
    return restrict(value, other.kinds)


def if_unequal(value: Type, other: Type) -> Type:
    if not other.kinds:
        return NEVER
    if other.kinds in (NIL, FALSE, TRUE):
        return restrict(value, ~other.kinds)
    if other.kinds == INTEGER and other.low == other.high:
        if other.low == value.low:
            return clip(value, ranges.above(other.low), MAX_INTEGER)
        if other.high == value.high:
            return clip(value, MIN_INTEGER, ranges.below(other.high))
    return value


def if_ordered(operator: str, value: Type, other: Type, is_whole_program: bool) -> Type:
    """What is left of `value` if, for two integers, `value operator other` holds."""
    if other.kinds & (FLOAT | OBJECT if is_whole_program else ~INTEGER):
        return value
    if not other.kinds & INTEGER:
        return restrict(value, ~INTEGER) if other.kinds else NEVER
    if operator == "<":
        return clip(value, MIN_INTEGER, ranges.below(other.high))
    if operator == "<=":
        return clip(value, MIN_INTEGER, other.high)
    if operator == ">":
        return clip(value, ranges.above(other.low), MAX_INTEGER)
    return clip(value, other.low, MAX_INTEGER)


def if_computed_with(accepted: int, value: Type, other: Type) -> Type:
    """What is left of an operand whose operator did not fail, in a whole program."""
    if other.kinds & OBJECT:
        return value
    return restrict(value, accepted | OBJECT) if other.kinds else NEVER


def generalised(value: Type) -> Type:
    """Adds both booleans to either, and 32 bits of integers of the same sign to any."""
    kinds, low, high = value
    if kinds & BOOLEAN:
        kinds |= BOOLEAN
    if kinds & INTEGER:
        low = min(low, 1) if low >= 0 else min(low, -(2**31))
        high = max(high, 2**31 - 1)
    return Type(kinds, low, high)
