"""Functions of Lua's library. The runtime's own need frames, to word their errors."""

from __future__ import annotations

from math import floor
from typing import Any, Final

from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.library import base, sequences
from intopy.runtime.lua.library.numbers import math_functions
from intopy.runtime.lua.library.strings import formatting, replacing
from intopy.runtime.lua.patterns import cache, pattern
from intopy.runtime.lua.ported import patterns
from intopy.runtime.lua.ported.shortcuts.crossing import list_of
from intopy.runtime.lua.ported.shortcuts.tables import is_plain
from intopy.runtime.lua.ported.shortcuts.values import is_number

_RECALL: Final[Any] = cache.recall_pattern
_NOT_LITERAL: Final = pattern.NOT_LITERAL
# Each shows an integer of up to 14 digits as just those.
_WHOLE_FORMATS: Final = {"%d", "%.14g", "%.15g", "%.16g", "%.17g"}


def gsub(subject: Value, text: Value, replacement: Value) -> tuple[str, int]:
    if type(subject) is str and type(text) is str and type(replacement) is str:
        if (compiled := _RECALL(text)) is not None:
            required: str = compiled.required
            if required not in subject:
                return subject, 0
        elif text not in subject and _NOT_LITERAL.isdisjoint(text):
            return subject, 0
    return replacing.gsub(subject, text, replacement)


def match_pattern(subject: str, text: str) -> str | None:
    compiled = _RECALL(text)
    if compiled is None or compiled.never_fails is False or compiled.positions:
        return patterns.match_pattern(subject, text)
    search = compiled.search
    found = search(subject, 0)
    capture: str | None = None if found is None else found[1]
    return capture


def find_pattern(subject: str, text: str) -> tuple[int, int] | tuple[None, None]:
    if not text.isalnum():
        return patterns.find_pattern(subject, text)
    at = subject.find(text)
    return (None, None) if at < 0 else (at + 1, at + len(text))


def tonumber(value: Any) -> Any:
    return value if is_number(value) else base.tonumber(value)


def format_one(text: Value, value: Any) -> str:
    if type(value) is int and type(text) is str and text in _WHOLE_FORMATS:
        number: int = value
        if -(10**14) < number < 10**14:
            return str(number)
    return formatting.lua_format(text, value)


def concatenate(table: Any, separator: Value = "") -> str:
    if type(separator) is not str:
        pass
    elif is_plain(table):
        items: list[Any] = table.array_[1:]
        if all(type(each) is str for each in items):
            return separator.join(items)
    elif (listed := list_of(table)) is not None and all(
        type(each) is str and each.isascii() for each in listed
    ):
        return separator.join(listed)
    return sequences.concat(table, separator)


def absolute(number: Any) -> Any:
    is_simple = type(number) is float or (type(number) is int and number > -(1 << 61))
    return abs(number) if is_simple else math_functions.lua_abs(number)


def round_down(number: Any) -> Any:
    if type(number) is float and -1e15 < number < 1e15:
        return floor(number)
    return number if type(number) is int else math_functions.floor(number)
