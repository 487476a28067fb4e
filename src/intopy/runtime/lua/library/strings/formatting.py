"""`string.format`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Final

from intopy.runtime.lua.core.bounded_cache import recall
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_string,
    text_is_plain,
)

if TYPE_CHECKING:
    from intopy.runtime.lua.library.strings.format_conversions import Conversion


@cache
def _conversion_reader() -> Callable[[str, int], Conversion]:
    from intopy.runtime.lua.library.strings.format_conversions import read_conversion

    return read_conversion


class _Format:
    """A format, and how to hand the whole of it to Python's `%` where that is exact."""

    __slots__ = ("literals", "conversions", "native_types", "inexact_marks", "has_text")

    def __init__(self, text: str) -> None:
        read_conversion = _conversion_reader()
        # One literal comes before each conversion, and one after the last.
        self.literals: list[str] = []
        self.conversions: list[Conversion] = []
        literal: list[str] = []
        offset = 0
        while (percent := text.find("%", offset)) >= 0:
            literal.append(text[offset:percent])
            if text.startswith("%%", percent):
                literal.append("%")
                offset = percent + 2
            else:
                self.literals.append("".join(literal))
                literal.clear()
                self.conversions.append(conversion := read_conversion(text, percent))
                offset = percent + len(conversion.text)
        self.literals.append("".join(literal) + text[offset:])
        self.native_types: list[tuple[type, ...]] = []
        inexact_marks: set[str] = set()
        self.has_text = False
        for conversion in self.conversions:
            self.native_types.append(conversion.native_types)
            inexact_marks.update(conversion.inexact_marks)
            self.has_text |= conversion.letter == "s"
        self.inexact_marks = tuple(inexact_marks)


_formats: Final[dict[str, _Format]] = {}


@builtin
def lua_format(text: Value = MISSING, *arguments: Value) -> str:
    if type(text) is not str:
        text = check_string(text, 1)
    parsed = _formats.get(text) or recall(_formats, text, _Format)
    native_types = parsed.native_types
    if len(arguments) == len(native_types):
        index = 0
        for value in arguments:
            if type(value) not in native_types[index]:
                break
            index += 1  # noqa: SIM113  # `enumerate` is slower for so few
        else:
            if not parsed.has_text or text_is_plain():
                formatted = text % arguments
                for mark in parsed.inexact_marks:
                    if mark in formatted:
                        break
                else:
                    return formatted

    pieces = [parsed.literals[0]]
    state, size = current_state(), 0
    meter, is_strict = state.meter, state.version.checks_format_flags
    for index, conversion in enumerate(parsed.conversions):
        if not is_strict and state.version.has_own_printf:
            conversion.check_letter(state.version.conversions)
        if index == len(arguments):
            raise argument_error(index + 2, "no value")
        convert = conversion.convert if is_strict else conversion.convert_leniently
        converted = convert(arguments[index], index + 2)
        if meter is not None:
            # A `__tostring` may give far more than the arguments hold.
            meter.check_size(size := size + len(converted))
            meter.allocate(len(converted))
        pieces += converted, parsed.literals[index + 1]
    if meter is not None:
        meter.reserve(size)
    return "".join(pieces)
