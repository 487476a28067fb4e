"""Lua 5.2's `bit32` and LuaJIT's `bit`, which work on words of 32 bits.

`bit32` gives them unsigned, and `bit` signed.
"""

from __future__ import annotations

import operator
import struct
from collections.abc import Callable
from typing import Final

from intopy.runtime.integers import signed_word
from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.values import Boolean, Value, boolean
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_integer,
    check_number,
)

_ONES: Final = 0xFFFF_FFFF
# Adding this leaves a double's nearest integer in the low bits of its mantissa.
_ALIGNER: Final = 2.0**52 + 2.0**51


def check_word(value: Value, position: int) -> int:
    if type(value) is int:
        return value & _ONES
    number = check_number(value, position)
    if -(2.0**51) < number < 2.0**51:
        return round(number) & _ONES
    return int.from_bytes(struct.pack(">d", number + _ALIGNER)[4:])


def check_c_int(value: Value, position: int) -> int:
    return signed_word(check_integer(value, position))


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
    return signed_word(word) >> min(count, 31) & _ONES


def _combined(
    combine: Callable[[int, int], int], word: int, values: tuple[Value, ...], start: int
) -> int:
    for position, value in enumerate(values, start):
        word = combine(
            word, value if type(value) is int else check_word(value, position)
        )
    return word & _ONES


def _unsigned_operands(value: Value, count: Value, sign: int = 1) -> tuple[int, int]:
    """Of two bad arguments, these blame the count."""
    places = sign * check_c_int(count, 2)
    return check_word(value, 1), places


def _signed_operands(value: Value, count: Value, sign: int = 1) -> tuple[int, int]:
    """Only the count's five low bits matter."""
    return check_word(value, 1), sign * (check_word(count, 2) & 31)


@builtin
def unsigned_and(*values: Value) -> int:
    return _combined(operator.and_, _ONES, values, 1)


@builtin
def signed_and(first: Value = MISSING, *rest: Value) -> int:
    return signed_word(_combined(operator.and_, check_word(first, 1), rest, 2))


@builtin
def unsigned_or(*values: Value) -> int:
    return _combined(operator.or_, 0, values, 1)


@builtin
def signed_or(first: Value = MISSING, *rest: Value) -> int:
    return signed_word(_combined(operator.or_, check_word(first, 1), rest, 2))


@builtin
def unsigned_xor(*values: Value) -> int:
    return _combined(operator.xor, 0, values, 1)


@builtin
def signed_xor(first: Value = MISSING, *rest: Value) -> int:
    return signed_word(_combined(operator.xor, check_word(first, 1), rest, 2))


@builtin
def unsigned_left_shift(word: Value = MISSING, by: Value = MISSING, *_: Value) -> int:
    return _shifted_left(*_unsigned_operands(word, by))


@builtin
def signed_left_shift(word: Value = MISSING, by: Value = MISSING, *_: Value) -> int:
    return signed_word(_shifted_left(*_signed_operands(word, by)))


@builtin
def unsigned_right_shift(word: Value = MISSING, by: Value = MISSING, *_: Value) -> int:
    return _shifted_left(*_unsigned_operands(word, by, -1))


@builtin
def signed_right_shift(word: Value = MISSING, by: Value = MISSING, *_: Value) -> int:
    return signed_word(_shifted_left(*_signed_operands(word, by, -1)))


@builtin
def unsigned_sign_shift(word: Value = MISSING, by: Value = MISSING, *_: Value) -> int:
    return _shifted_with_sign(check_word(word, 1), check_c_int(by, 2))


@builtin
def signed_sign_shift(word: Value = MISSING, by: Value = MISSING, *_: Value) -> int:
    return signed_word(_shifted_with_sign(*_signed_operands(word, by)))


@builtin
def unsigned_left_rotation(
    word: Value = MISSING, by: Value = MISSING, *_: Value
) -> int:
    return _rotated_left(*_unsigned_operands(word, by))


@builtin
def signed_left_rotation(word: Value = MISSING, by: Value = MISSING, *_: Value) -> int:
    return signed_word(_rotated_left(*_signed_operands(word, by)))


@builtin
def unsigned_right_rotation(
    word: Value = MISSING, by: Value = MISSING, *_: Value
) -> int:
    return _rotated_left(*_unsigned_operands(word, by, -1))


@builtin
def signed_right_rotation(word: Value = MISSING, by: Value = MISSING, *_: Value) -> int:
    return signed_word(_rotated_left(*_signed_operands(word, by, -1)))


@builtin
def unsigned_not(value: Value = MISSING, *_: Value) -> int:
    return check_word(value, 1) ^ _ONES


@builtin
def signed_not(value: Value = MISSING, *_: Value) -> int:
    return ~signed_word(check_word(value, 1))


@builtin
def btest(*values: Value) -> Boolean:
    return boolean(_combined(operator.and_, _ONES, values, 1) != 0)


def _field(start: Value, width: Value, position: int) -> tuple[int, int]:
    """Its first bit, and a mask of its width."""
    first = check_c_int(start, position)
    count = 1 if width is None else check_c_int(width, position + 1)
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
    return signed_word(check_word(value, 1))


@builtin
def bswap(value: Value = MISSING, *_: Value) -> int:
    return int.from_bytes(check_word(value, 1).to_bytes(4), "little", signed=True)


@builtin
def tohex(value: Value = MISSING, digits: Value = MISSING, *_: Value) -> str:
    """A negative number of digits asks for capitals."""
    word = check_word(value, 1)
    count = 8 if digits is MISSING else signed_word(check_word(digits, 2))
    width = min(abs(count), 254)
    text = f"{word:0{width}x}"[-width:] if width else ""
    return text.upper() if count < 0 else text
