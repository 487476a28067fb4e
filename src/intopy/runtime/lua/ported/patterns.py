"""Lua's patterns for typed code, where `re` has no form or a pattern is no literal.

Strings have one code point for each byte. A capture of a position raises.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from intopy.runtime.lua.core.values import Results, Value
from intopy.runtime.lua.library.strings.replacing import gsub
from intopy.runtime.lua.library.strings.searching import find, gmatch, match
from intopy.runtime.typed_lua.public_errors import PortError


def find_pattern(
    text: str, pattern: str, start: int | None = None
) -> tuple[int, int] | tuple[None, None]:
    """Where `string.find` says that a match starts and ends."""
    found = find(text, pattern, start)
    return (None, None) if found is None else (int(found[0]), int(found[1]))


def match_pattern(text: str, pattern: str, start: int | None = None) -> str | None:
    """The first result of `string.match`."""
    found = match(text, pattern, start)
    return found if found is None or type(found) is str else _captures(found, 1)[0]


def pattern_captures(
    count: int, text: str, pattern: str, start: int | None = None
) -> tuple[str | None, ...]:
    """So many results of `string.match`."""
    return _captures(match(text, pattern, start), count)


def each_capture(text: str, pattern: str) -> Iterator[str]:
    """The first value of each step of `string.gmatch`."""
    step = gmatch(text, pattern)
    while (capture := _captures(step(), 1)[0]) is not None:
        yield capture


def replace_pattern(
    text: str, pattern: str, replacement: Callable[..., str | None], count: int = 1
) -> tuple[str, int]:
    """`string.gsub`, with a function that takes so many captures."""
    return gsub(text, pattern, lambda *found: replacement(*_captures(found, count)))


def _captures(results: Results, count: int) -> tuple[str | None, ...]:
    listed = results[:count] if isinstance(results, tuple) else (results,)
    return (*map(_text, listed), *[None] * (count - len(listed)))


def _text(capture: Value) -> str | None:
    if capture is None or isinstance(capture, str):
        return capture
    raise PortError("a pattern captured a position, where text was expected")
