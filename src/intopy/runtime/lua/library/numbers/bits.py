"""Lua 5.2's `bit32` and LuaJIT's `bit`, which work on words of 32 bits.

`bit32` gives them unsigned, and `bit` signed.
"""

from __future__ import annotations

import operator
import struct
from collections.abc import Callable
from typing import Final

from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import builtin, makes_builtin
from intopy.runtime.lua.core.values import Boolean, Value, boolean
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_integer,
    check_number,
)

_ONES: Final = 0xFFFF_FFFF
_SIGN: Final = 0x8000_0000
# Adding this leaves a double's nearest integer in the low bits of its mantissa.
_ALIGNER: Final = 2.0**52 + 2.0**51


def check_word(value: Value, position: int) -> int:
    if type(value) is int:
        return value & _ONES
    number = check_number(value, position)
    if -(2.0**51) < number < 2.0**51:
        return round(number) & _ONES
    return int.from_bytes(struct.pack(">d", number + _ALIGNER)[4:])


def _signed(bits: int) -> int:
    return (bits + _SIGN & _ONES) - _SIGN


def _rotated_left(word: int, count: int) -> int:
    count &= 31
    return (word << count | word >> 32 - count) & _ONES


def _shifted_left(word: int, count: int) -> int:
    if not -32 < count < 32:
        return 0
    return word << count & _ONES if count >= 0 else word >> -count


def _shifted_with_sign(word: int, count: int) -> int:
    if count < 0:
        return _shifted_left(word, -count)
    return _signed(word) >> min(count, 31) & _ONES


def _combined(
    combine: Callable[[int, int], int], word: int, values: tuple[Value, ...], start: int
) -> int:
    for position, value in enumerate(values, start):
        word = combine(
            word, value if type(value) is int else check_word(value, position)
        )
    return word & _ONES


@makes_builtin
def _unsigned_combination(
    combine: Callable[[int, int], int], neutral: int
) -> Callable[..., int]:
    def combination(*values: Value) -> int:
        return _combined(combine, neutral, values, 1)

    return combination


@makes_builtin
def _signed_combination(combine: Callable[[int, int], int]) -> Callable[..., int]:
    def combination(first: Value = MISSING, *rest: Value) -> int:
        return _signed(_combined(combine, check_word(first, 1), rest, 2))

    return combination


@makes_builtin
def _unsigned_shift(shift: Callable[[int, int], int], sign: int) -> Callable[..., int]:
    def shifting(value: Value = MISSING, count: Value = MISSING, *_: Value) -> int:
        places = sign * check_integer(count, 2)
        return shift(check_word(value, 1), places)

    return shifting


@makes_builtin
def _signed_shift(shift: Callable[[int, int], int], sign: int) -> Callable[..., int]:
    """Only the count's five low bits matter."""

    def shifting(value: Value = MISSING, count: Value = MISSING, *_: Value) -> int:
        return _signed(shift(check_word(value, 1), sign * (check_word(count, 2) & 31)))

    return shifting


unsigned_and: Final = _unsigned_combination(operator.and_, _ONES)
unsigned_or: Final = _unsigned_combination(operator.or_, 0)
unsigned_xor: Final = _unsigned_combination(operator.xor, 0)
unsigned_left_shift: Final = _unsigned_shift(_shifted_left, 1)
unsigned_right_shift: Final = _unsigned_shift(_shifted_left, -1)
unsigned_arithmetic_shift: Final = _unsigned_shift(_shifted_with_sign, 1)
unsigned_left_rotation: Final = _unsigned_shift(_rotated_left, 1)
unsigned_right_rotation: Final = _unsigned_shift(_rotated_left, -1)

signed_and: Final = _signed_combination(operator.and_)
signed_or: Final = _signed_combination(operator.or_)
signed_xor: Final = _signed_combination(operator.xor)
signed_left_shift: Final = _signed_shift(_shifted_left, 1)
signed_right_shift: Final = _signed_shift(_shifted_left, -1)
signed_arithmetic_shift: Final = _signed_shift(_shifted_with_sign, 1)
signed_left_rotation: Final = _signed_shift(_rotated_left, 1)
signed_right_rotation: Final = _signed_shift(_rotated_left, -1)


@builtin
def unsigned_not(value: Value = MISSING, *_: Value) -> int:
    return check_word(value, 1) ^ _ONES


@builtin
def signed_not(value: Value = MISSING, *_: Value) -> int:
    return ~_signed(check_word(value, 1))


@builtin
def btest(*values: Value) -> Boolean:
    return boolean(_combined(operator.and_, _ONES, values, 1) != 0)


def _field(start: Value, width: Value, position: int) -> tuple[int, int]:
    """Its first bit, and a mask of its width."""
    first = check_integer(start, position)
    count = 1 if width is None else check_integer(width, position + 1)
    if first < 0:
        raise argument_error(position, "field cannot be negative")
    if count <= 0:
        raise argument_error(position + 1, "width must be positive")
    if first + count > 32:
        raise library_error("trying to access non-existent bits")
    return first, (1 << count) - 1


@builtin
def extract(
    value: Value = MISSING, start: Value = MISSING, width: Value = None, *_: Value
) -> int:
    word = check_word(value, 1)
    first, mask = _field(start, width, 2)
    return word >> first & mask


@builtin
def replace(
    value: Value = MISSING,
    field: Value = MISSING,
    start: Value = MISSING,
    width: Value = None,
    *_: Value,
) -> int:
    word, bits = check_word(value, 1), check_word(field, 2)
    first, mask = _field(start, width, 3)
    return word & ~(mask << first) | (bits & mask) << first


@builtin
def tobit(value: Value = MISSING, *_: Value) -> int:
    return _signed(check_word(value, 1))


@builtin
def bswap(value: Value = MISSING, *_: Value) -> int:
    return int.from_bytes(check_word(value, 1).to_bytes(4), "little", signed=True)


@builtin
def tohex(value: Value = MISSING, digits: Value = MISSING, *_: Value) -> str:
    """A negative number of digits asks for capitals."""
    word = check_word(value, 1)
    count = 8 if digits is MISSING else _signed(check_word(digits, 2))
    width = min(abs(count), 254)
    text = f"{word:0{width}x}"[-width:] if width else ""
    return text.upper() if count < 0 else text
