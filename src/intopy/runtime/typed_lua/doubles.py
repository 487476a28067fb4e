"""The one number type of Lua 5.1, 5.2 and LuaJIT, which is a double.

Python holds one as a `float`, or as the `int` of the same value, and no program can
tell which. An `int` is below 10^14, so that Python prints it as `%.14g` does, and so
that a sum of dozens of them is still exactly a double. Only a `float` can be -0.
"""

from __future__ import annotations

from math import ceil, copysign, floor, inf, nan

from intopy.runtime.integers import MIN_INTEGER
from intopy.runtime.typed_lua.arithmetic import float_floor_divide
from intopy.runtime.typed_lua.numerals import WHITE_SPACE, parse_number
from intopy.runtime.typed_lua.public_errors import PortError

# A result that needs more bits than this becomes a float.
INTEGER_BITS = 46
_LIMIT = 2.0**INTEGER_BITS
# A numeral of this length, in any base, needs fewer than `INTEGER_BITS`.
_SHORT = 13
_NAMED = {"inf": inf, "infinity": inf, "nan": nan}


def rounded(number: float) -> float:
    """The double for what Python's `+`, `-` or `*` gave."""
    if isinstance(number, int) and number.bit_length() > INTEGER_BITS:
        return float(number)
    return number


def simplest(number: float) -> float:
    """A float as an `int`, where one may stand for it."""
    if number:
        is_whole = number < _LIMIT and number > -_LIMIT and number.is_integer()
        return int(number) if is_whole else number
    return number if copysign(1.0, number) < 0 else 0


def double_floor(number: float) -> float:
    if number and number < _LIMIT and number > -_LIMIT:
        return floor(number)
    return simplest(float_floor_divide(number, 1))


def double_ceil(number: float) -> float:
    if number > 0.0 and number < _LIMIT:
        return ceil(number)
    return simplest(-float_floor_divide(-number, 1))


def truncated(number: float) -> int:
    """C's cast to 64 bits, which on x86-64 gives the least for all that don't fit."""
    return int(number) if -(2.0**63) <= number < 2.0**63 else MIN_INTEGER


def truncate(number: float) -> int:
    """An integer argument in a port, which raises where the versions differ."""
    if -(2.0**63) <= number < 2.0**63:
        return int(number)
    raise PortError(f"no integer is near {number}")


def double_modulo(left: float, right: float) -> float:
    """Each step rounds, so the result is not always the true remainder."""
    if right:
        if isinstance(left, int) and isinstance(right, int):
            return left % right
        # An infinite quotient gives NaN here.
        if (whole := left / right // 1) == whole:
            return left - whole * right
    return left - float_floor_divide(left, right) * right


def format_double(number: float) -> str:
    text = "%.14g" % number  # noqa: UP031  # an f-string is slower
    return "-nan" if number != number and copysign(1.0, number) < 0 else text


def format_luajit_double(number: float) -> str:
    """NaN has no sign."""
    return "%.14g" % number  # noqa: UP031


def parse_double(text: str) -> float | None:
    """The number that Lua 5.2 reads from `text`, or None if it isn't a numeral."""
    number = parse_number(text)
    if type(number) is not int or (len(text) <= _SHORT and (number or "-" not in text)):
        return number
    try:
        return float.fromhex(text) if "x" in text.lower() else float(text)
    except OverflowError:
        return -inf if "-" in text else inf


def parse_c_double(text: str) -> float | None:
    """As C's `strtod`, which Lua 5.1 uses. It also reads `inf` and `nan`."""
    number = parse_double(text)
    if number is not None:
        return number
    if "\0" in text:
        return parse_c_double(text.partition("\0")[0])
    sign, word = _sign_and_word(text)
    if word.startswith("nan(") and word.endswith(")"):
        detail = word[4:-1].replace("_", "") + "0"
        word = "nan" if detail.isascii() and detail.isalnum() else ""
    return copysign(_NAMED[word], sign) if word in _NAMED else None


def parse_luajit_double(text: str) -> float | None:
    """It also reads `inf`, `nan` and up to 64 binary digits after `0b`."""
    number = parse_double(text)
    if number is not None:
        return number
    sign, word = _sign_and_word(text)
    if word.startswith("0b") and word[2:] and not word[2:].strip("01"):
        bits = int(word, 2)
        if bits.bit_length() >= INTEGER_BITS:
            return sign * bits if bits.bit_length() <= 64 else None
        return simplest(sign * bits)
    return copysign(_NAMED[word], sign) if word in _NAMED else None


def _sign_and_word(text: str) -> tuple[float, str]:
    word = text.strip(WHITE_SPACE).lower()
    if word.startswith("-"):
        return -1.0, word[1:]
    return 1.0, word.removeprefix("+")
