"""`tonumber`, for each thing that a port may do if the text is no numeral."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from intopy.runtime.typed_lua.doubles import INTEGER_BITS, simplest
from intopy.runtime.typed_lua.numerals import (
    has_only_digits,
    parse_in_base,
    parse_number,
)
from intopy.runtime.typed_lua.public_errors import PortError

T = TypeVar("T")


def _parsed(
    text: str | None, parse: Callable[[str], int | float | None] | None
) -> int | float | None:
    """`parse` is that of a version of Lua that reads numerals in its own way."""
    if text is None:
        return None
    return parse_number(text) if parse is None else parse(text)


def number_or(
    text: str | None,
    default: T,
    parse: Callable[[str], int | float | None] | None = None,
) -> float | T:
    number = _parsed(text, parse)
    return default if number is None else number


def integer_or(
    text: str | None,
    default: T,
    parse: Callable[[str], int | float | None] | None = None,
) -> int | T:
    """For a place whose type allows no float."""
    number = _parsed(text, parse)
    if number is None:
        return default
    if parse is not None and isinstance(number, float):
        # Such a version has only doubles, so "2.0" is as whole as "2".
        number = simplest(number)
    if not isinstance(number, int):
        raise PortError(f"expected an integer, got {text!r}")
    return number


def to_number(text: str) -> float:
    if (number := parse_number(text)) is None:
        raise PortError(f"expected a number, got {text!r}")
    return number


def digits_to_integer(text: str, base: int) -> int:
    """For the versions whose numbers are doubles, which differ on any other text."""
    if (
        len(text) <= 64
        and has_only_digits(text, base)
        and (number := int(text, base)) < 2**INTEGER_BITS
    ):
        return number
    raise PortError(f"expected the digits of a small integer, got {text!r}")


def to_integer(text: str, base: int | None = None) -> int:
    number = parse_number(text) if base is None else parse_in_base(text, base)
    if type(number) is not int:
        raise PortError(f"expected an integer, got {text!r}")
    return number
