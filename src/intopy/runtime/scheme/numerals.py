"""The procedures that convert between numbers and strings."""

from __future__ import annotations

from intopy.runtime.scheme.number_text import format_number, parse_number
from intopy.runtime.scheme.values import String, Value, as_number, as_text, expected


def decimal(number: int) -> str:
    try:
        return str(number)
    except ValueError:  # Too many digits for `str`.
        return format_number(number)


def _as_radix(value: Value) -> int:
    if type(value) is int and 2 <= value <= 36:
        return value
    expected("a radix from 2 to 36", value)


def number_to_string(number: Value, radix: Value = 10) -> String:
    return String(format_number(as_number(number), _as_radix(radix)))


def string_to_number(text: Value, radix: Value = 10) -> Value:
    number = parse_number(as_text(text), _as_radix(radix))
    return False if number is None else number
