"""Lua's string functions, for arguments that Python's own forms would misread."""

from __future__ import annotations

import sys
from math import isfinite
from struct import Struct

from intopy.runtime.typed_lua.numerals import format_number
from intopy.runtime.typed_lua.public_errors import PortError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from re import Match, Pattern
    from typing import Any, TextIO

# For each layout, which is a literal of a port's: what unpacks it, and its size.
_readers: dict[str, tuple[Callable[[bytes], tuple[Any, ...]], int]] = {}


def whole(number: float) -> int:
    """The integer that equals a number."""
    if isinstance(number, int):
        return number
    if number.is_integer() and -(2.0**63) <= number < 2.0**63:
        return int(number)
    raise PortError("number has no integer representation")


def start_of(text: str, position: int) -> int:
    """The offset for a position, which counts from 1, or back from -1."""
    if position > 0:
        return position - 1
    return max(len(text) + position, 0) if position else 0


def unpack_integer(layout: str, text: str, position: float) -> tuple[int, int]:
    """`string.unpack` of one value, by a layout of `struct`'s."""
    return _unpack(layout, text, position)


def unpack_float(layout: str, text: str, position: float) -> tuple[float, int]:
    return _unpack(layout, text, position)


def _unpack(layout: str, text: str, position: float) -> tuple[Any, int]:
    if (reader := _readers.get(layout)) is None:
        parsed = Struct(layout)
        reader = _readers[layout] = parsed.unpack, parsed.size
    unpack, size = reader
    start = start_of(text, whole(position))
    return unpack(text[start : start + size].encode("latin-1"))[0], start + size + 1


def substring(text: str, first: int, last: int = -1) -> str:
    start = first - 1 if first > 0 else first
    return text[start : last if last >= 0 else last + 1 or len(text)]


def byte_at(text: str, position: int) -> int | None:
    if not position or abs(position) > len(text):
        return None
    return ord(text[position - 1 if position > 0 else position])


class _NotFinite(float):
    def __format__(self, spec: str) -> str:
        text = format_number(float(self))
        flags = spec[:-1].partition(".")[0].lstrip("<")
        if flags.startswith(("+", " ")) and not text.startswith("-"):
            text = flags[0] + text
        text = text.upper() if spec[-1].isupper() else text
        width = int(flags.lstrip("+ ") or 0)
        return text.ljust(width) if spec.startswith("<") else text.rjust(width)


def printable(number: float) -> object:
    """For an f-string. Unlike Python, C shows a NaN's sign, and pads no inf with 0."""
    # A build would make a plain float of either side of a conditional expression.
    if isfinite(number):
        return number
    return _NotFinite(number)


def paddable(text: str) -> str:
    """For `%s` with a width or a precision, where Lua refuses a zero byte."""
    if "\0" in text:
        raise PortError("string contains zeros")
    return text


def print_bytes(*texts: str, end: str = "\n", file: TextIO | None = None) -> None:
    """`print`, for strings that have one code point for each byte."""
    stream = file or sys.stdout
    line = "\t".join(texts) + end
    if line.isascii() or not hasattr(stream, "buffer"):
        stream.write(line)
    else:
        stream.flush()
        stream.buffer.write(line.encode("latin-1"))


def search_from(
    search: Callable[[str, int], Match[str] | None], text: str, position: int
) -> Match[str] | None:
    start = start_of(text, position)
    return search(text, start) if start <= len(text) else None


def each_match(pattern: Pattern[str], text: str) -> Iterator[Match[str]]:
    """Unlike `finditer`, it gives no match that ends where the one before did."""
    start, last_end = 0, -1
    while start <= len(text) and (found := pattern.search(text, start)):
        if found.end() == last_end:
            start += 1
        else:
            start = last_end = found.end()
            yield found


def substitute(
    text: str,
    pattern: Pattern[str],
    replacement: str | Mapping[str, object] | Callable[..., object],
    most: int | None = None,
    *,
    positions: tuple[int, ...] = (),
) -> tuple[str, int]:
    """`string.gsub`. A string is a template of `re`'s.

    The groups in `positions` stand for where they are, rather than for their text.
    """
    pieces: list[str] = []
    count = copied = 0
    for found in each_match(pattern, text):
        if most is not None and count >= most:
            break
        value: object
        if isinstance(replacement, str):
            value = found.expand(replacement)
        elif callable(replacement):
            captures: list[str | int] = [*(found.groups() or (found[0],))]
            for group in positions:
                captures[group - 1] = found.end(group) + 1
            value = replacement(*captures)
        else:
            value = replacement.get(found[1 if pattern.groups else 0])
        pieces += text[copied : found.start()], _replacing(found, value)
        count, copied = count + 1, found.end()
    return "".join(pieces) + text[copied:], count


def _replacing(found: Match[str], results: object) -> str:
    value = results[0] if isinstance(results, tuple) else results
    if isinstance(value, str):
        return value
    if value is None or value is False:
        return found[0]
    if value is True or not isinstance(value, (int, float)):
        raise PortError("invalid replacement value")
    return format_number(value)
