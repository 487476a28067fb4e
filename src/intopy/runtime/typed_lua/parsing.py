"""`tonumber`, for each thing that a port may do if the text is no numeral."""

from __future__ import annotations

from typing import TypeVar

from intopy.runtime.typed_lua.numerals import parse_in_base, parse_number
from intopy.runtime.typed_lua.public_errors import PortError

T = TypeVar("T")


def number_or(text: str | None, default: T) -> float | T:
    number = None if text is None else parse_number(text)
    return default if number is None else number


def integer_or(text: str | None, default: T) -> int | T:
    """For a place whose type allows no float."""
    number = None if text is None else parse_number(text)
    if isinstance(number, float):
        raise PortError(f"expected an integer, got {text!r}")
    return default if number is None else number


def to_number(text: str) -> float:
    if (number := parse_number(text)) is None:
        raise PortError(f"expected a number, got {text!r}")
    return number


def to_integer(text: str, base: int | None = None) -> int:
    number = parse_number(text) if base is None else parse_in_base(text, base)
    if type(number) is not int:
        raise PortError(f"expected an integer, got {text!r}")
    return number
