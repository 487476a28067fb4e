"""Parsing and formatting numbers."""

from __future__ import annotations

import re
from cmath import rect
from functools import cache
from math import inf, isfinite, nan
from typing import Final

from intopy.runtime.scheme.tower import (
    Number,
    Ratio,
    Real,
    parts,
    ratio,
    rectangular,
    to_float,
)

_RADIXES: Final = {"b": 2, "o": 8, "d": 10, "x": 16}
_DIGITS: Final = "0123456789abcdefghijklmnopqrstuvwxyz"
# Python refuses to convert much longer integers in one piece.
_PIECE: Final = 600
_LARGEST_EXACT_EXPONENT: Final = 100_000


def parse_number(text: str, radix: int = 10) -> Number | None:
    if not text.isascii():
        return None
    if text.isdigit() and radix == 10:
        return _parse_integer(text, 10)
    text, exactness, has_radix = text.lower(), "", False
    while text.startswith("#"):
        if text[1:2] in _RADIXES and not has_radix:
            radix, has_radix = _RADIXES[text[1]], True
        elif text[1:2] in ("e", "i") and not exactness:
            exactness = text[1]
        else:
            return None
        text = text[2:]
    found = _grammar(radix).fullmatch(text)
    if found is None or not text:
        return None
    try:
        if found["angle"]:
            size = _parse_real(found["size"], radix, exactness)
            return polar(size, _parse_real(found["angle"], radix, exactness))
        real = _parse_real(found["alone"] or found["real"] or "0", radix, exactness)
        if found["imag"] is None:
            return real
        imag = found["imag"] + "1" if len(found["imag"]) == 1 else found["imag"]
        return rectangular(real, _parse_real(imag, radix, exactness))
    except (ValueError, ZeroDivisionError):
        return None


def polar(size: Real, angle: Real) -> Number:
    if type(angle) is int and angle == 0:
        return size
    turn = to_float(angle)
    return rect(to_float(size), turn) if isfinite(turn) else complex(nan, nan)


@cache
def _grammar(radix: int) -> re.Pattern[str]:
    digits = f"[{_DIGITS[:radix]}]++"
    unsigned = f"{digits}/{digits}|{digits}"
    if radix == 10:
        unsigned += r"|(?:\d++\.?+\d*+|\.\d++)(?:[esfdl][+-]?\d++)?"
    special = r"[+-](?:inf|nan)\.0"
    real = f"[+-]?(?:{unsigned})|{special}"
    return re.compile(
        f"(?P<alone>{real})|(?P<size>{real})@(?P<angle>{real})"
        f"|(?P<real>{real})?(?P<imag>{special}|[+-](?:{unsigned})?)i"
    )


def _parse_real(text: str, radix: int, exactness: str) -> Real:
    sign = -1 if text[0] == "-" else 1
    text = text.lstrip("+-")
    if text in ("inf.0", "nan.0"):
        if exactness == "e":
            raise ValueError
        return sign * inf if text == "inf.0" else nan
    if "/" in text or radix != 10 or text.isdigit():
        top, _, bottom = text.partition("/")
        exact = ratio(_parse_integer(top, radix), _parse_integer(bottom or "1", radix))
        return sign * (to_float(exact) if exactness == "i" else exact)
    text = re.sub("[sfdl]", "e", text)
    if exactness != "e":
        return sign * float(text)
    mantissa, _, power = text.partition("e")
    whole, _, fraction = mantissa.partition(".")
    exponent = int(power or 0) - len(fraction)
    if abs(exponent) > _LARGEST_EXACT_EXPONENT:
        raise ValueError
    digits = sign * _parse_integer(whole + fraction, 10)
    return ratio(digits * 10 ** max(exponent, 0), 10 ** max(-exponent, 0))


def _parse_integer(digits: str, radix: int) -> int:
    if len(digits) <= _PIECE:
        return int(digits, radix)
    half = len(digits) // 2
    scale: int = radix**half
    high, low = digits[:-half], digits[-half:]
    return _parse_integer(high, radix) * scale + _parse_integer(low, radix)


def format_number(number: Number, radix: int = 10) -> str:
    if isinstance(number, int):
        return _format_integer(number, radix)
    if isinstance(number, Ratio):
        return "/".join(_format_integer(n, radix) for n in number.as_integer_ratio())
    if type(number) is float:
        return _format_float(number, radix)
    real, imag = (format_number(part, radix) for part in parts(number))
    imag = imag if imag[0] in "+-" else f"+{imag}"
    return f"{'' if real == '0' else real}{imag[0] if imag[1:] == '1' else imag}i"


def _format_integer(number: int, radix: int) -> str:
    if radix == 10 and number.bit_length() < 3 * _PIECE:
        return str(number)
    if number < 0:
        return "-" + _format_integer(-number, radix)
    if number < radix:
        return _DIGITS[number]
    half = max(number.bit_length() // (2 * radix.bit_length()), 1)
    high, low = divmod(number, radix**half)
    return _format_integer(high, radix) + _format_integer(low, radix).zfill(half)


def _format_float(number: float, radix: int) -> str:
    if not isfinite(number):
        return "+nan.0" if number != number else "+inf.0" if number > 0 else "-inf.0"
    if radix != 10:
        # Only decimals have a point, but this reads back as the same number.
        return "#i" + format_number(ratio(*number.as_integer_ratio()), radix)
    text = repr(number)
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return text
    mantissa, _, power = text.lstrip("-").partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    exponent = int(power or 0) + len(digits) - len(fraction) - 1
    digits = digits.rstrip("0")
    sign = "-" if number < 0 else ""
    if 0 < exponent < 21 and exponent - len(digits) < 3:
        digits = digits.ljust(exponent + 2, "0")
        return f"{sign}{digits[: exponent + 1]}.{digits[exponent + 1 :]}"
    return f"{sign}{digits[0]}.{digits[1:] or 0}e{exponent}"
