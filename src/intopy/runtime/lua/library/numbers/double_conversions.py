"""`tonumber` where every number is a double."""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import charge, current_state
from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_any,
    check_integer,
    check_string,
)
from intopy.runtime.typed_lua.doubles import rounded
from intopy.runtime.typed_lua.numerals import WHITE_SPACE, has_only_digits

_LARGEST_UNSIGNED: Final = 2**64 - 1
# So many digits are too large for a double, in any base.
_DIGITS_OF_INFINITY: Final = 1025


@builtin
def lua52_tonumber(
    value: Value = MISSING, base: Value = None, *_: Value
) -> float | None:
    if base is None:
        return _standard(value)
    text = check_string(value, 1)
    radix = _checked_radix(check_integer(base, 2))
    is_negative, digits = _sign_and_digits(text)
    if not has_only_digits(digits, radix):
        return None
    digits = digits.lstrip("0")[:_DIGITS_OF_INFINITY]
    charge(len(digits) // 8)
    number: float = 0
    for digit in digits:
        number = rounded(rounded(number * radix) + int(digit, radix))
    return -number or -0.0 if is_negative else number


@builtin
def lua51_tonumber(
    value: Value = MISSING, base: Value = None, *_: Value
) -> float | None:
    if base is None or (radix := check_integer(base, 2)) == 10:
        return _standard(value)
    is_negative, number = _as_by_strtoul(check_string(value, 1), _checked_radix(radix))
    if number is None:
        return None
    if is_negative and number <= _LARGEST_UNSIGNED:
        number = -number & _LARGEST_UNSIGNED
    return rounded(min(number, _LARGEST_UNSIGNED))


@builtin
def luajit_tonumber(
    value: Value = MISSING, base: Value = None, *_: Value
) -> float | None:
    if base is None or (radix := check_integer(base, 2)) == 10:
        return _standard(value)
    is_negative, number = _as_by_strtoul(check_string(value, 1), _checked_radix(radix))
    if number is None:
        return None
    magnitude = rounded(min(number, _LARGEST_UNSIGNED))
    return -magnitude or -0.0 if is_negative else magnitude


def _standard(value: Value) -> float | None:
    if type(value) is str:
        return current_state().version.parse_number(value)
    if isinstance(value, (int, float)):
        return value
    check_any(value, 1)
    return None


def _checked_radix(radix: int) -> int:
    if not 2 <= radix <= 36:
        raise argument_error(2, "base out of range")
    return radix


def _sign_and_digits(text: str) -> tuple[bool, str]:
    text = text.strip(WHITE_SPACE)
    return text.startswith("-"), text[1:] if text.startswith(("-", "+")) else text


def _as_by_strtoul(text: str, radix: int) -> tuple[bool, int | None]:
    """Whether it is negative, and its magnitude, or any larger one past 64 bits."""
    is_negative, digits = _sign_and_digits(text.partition("\0")[0])
    if radix == 16 and digits.startswith(("0x", "0X")):
        digits = digits[2:]
    if not has_only_digits(digits, radix):
        return is_negative, None
    return is_negative, int(digits.lstrip("0")[:65] or "0", radix)
