"""Numbers as text, and back: one rule for source code and for `tonumber`."""

from __future__ import annotations

from math import copysign, inf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

WHITE_SPACE = " \t\n\v\f\r"
_DECIMAL_CHARACTERS = "0123456789.eE+-"
_HEXADECIMAL_DIGITS = "0123456789abcdefABCDEF"
_HEXADECIMAL_CHARACTERS = _HEXADECIMAL_DIGITS + ".pP+-"
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_DIGITS_OF = {
    radix: _DIGITS[:radix] + _DIGITS[10:radix].upper() for radix in range(2, 37)
}
# In any base, this many stay below 2^63.
_DIGITS_THAT_FIT = 12
_SIGN_BIT = 1 << 63
_MASK = (1 << 64) - 1


def parse_number(text: str) -> int | float | None:
    """The number that Lua reads from `text`, or None if it isn't a numeral."""
    if len(text) < 19 and text.isdigit() and text.isascii():
        return int(text)
    if text >= "A":  # Most text that is no numeral starts with a letter.
        return None
    if not text.strip("0123456789.-"):
        try:
            if "." in text:
                return float(text)
            if len(text) < 19:
                return int(text)
        except ValueError:
            return None
    text = text.strip(WHITE_SPACE)
    unsigned = text[1:] if text.startswith(("-", "+")) else text
    if unsigned.startswith(("0x", "0X")):
        return _parse_hexadecimal(text, unsigned[2:])
    # Python also reads underscores, other scripts' digits, "inf" and "nan".
    if not unsigned or unsigned.strip(_DECIMAL_CHARACTERS):
        return None
    if unsigned.isdigit():
        # Python refuses to convert thousands of digits, even leading zeros.
        digits = unsigned.lstrip("0") or "0"
        if len(digits) <= 19:
            integer = -int(digits) if text[0] == "-" else int(digits)
            if -_SIGN_BIT <= integer < _SIGN_BIT:
                return integer
    try:
        return float(text)
    except ValueError:
        return None


def _parse_hexadecimal(text: str, digits: str) -> int | float | None:
    if not digits or digits.strip(_HEXADECIMAL_CHARACTERS):
        return None
    sign = -1 if text[0] == "-" else 1
    if not digits.strip(_HEXADECIMAL_DIGITS):
        return ((sign * int(digits[-16:], 16) + _SIGN_BIT) & _MASK) - _SIGN_BIT
    try:
        return float.fromhex(text)
    except ValueError:
        return None
    except OverflowError:
        return sign * inf


def has_only_digits(text: str, radix: int) -> bool:
    return bool(text) and not text.strip(_DIGITS_OF[radix])


def parse_in_base(
    text: str, radix: int, charge: Callable[[int], None] | None = None
) -> int | None:
    """`tonumber` with a base. It reports the steps of a long numeral to `charge`."""
    if 0 < len(text) <= _DIGITS_THAT_FIT and not text.strip(_DIGITS_OF[radix]):
        return int(text, radix)
    text = text.strip(WHITE_SPACE)
    digits = text[1:] if text.startswith(("-", "+")) else text
    if not has_only_digits(digits, radix):
        return None
    number = 0
    for start in range(0, len(digits), 64):
        if start and charge:
            charge(1)
        piece = digits[start : start + 64]
        number = (number * radix ** len(piece) + int(piece, radix)) & _MASK
    return (((-number if text[0] == "-" else number) + _SIGN_BIT) & _MASK) - _SIGN_BIT


def format_number(number: int | float) -> str:
    """What `tostring` gives."""
    if type(number) is int:
        return f"{number}"
    text = "%.14g" % number  # noqa: UP031  # an f-string is slower
    if "." in text or "e" in text:
        return text
    if text == "nan":
        return "-nan" if copysign(1.0, number) < 0 else "nan"
    return text if text[-1] == "f" else text + ".0"
