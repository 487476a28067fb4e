"""The costs of the functions that work on strings."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial
from types import FunctionType
from typing import Final

from intopy.runtime.lua.core.bounded_cache import LONGEST_SHARED
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Function, Results, Table, Value
from intopy.runtime.lua.library.strings.replacing import expander_for
from intopy.runtime.lua.operations.calls import first, spread
from intopy.runtime.lua.patterns.cache import in_latest_terms
from intopy.runtime.lua.patterns.matches import Found
from intopy.runtime.lua.patterns.pattern import NOT_LITERAL, Pattern
from intopy.runtime.lua.sandbox.costs import (
    Arguments,
    Cost,
    Tally,
    at,
    by_results,
    by_size,
    integer_at,
    metered,
    pay_for_parsing,
    pay_for_results,
    text_at,
)
from intopy.runtime.lua.sandbox.metering import (
    BYTES_PER_STEP,
    ITEM_SIZE,
    TABLE_SIZE,
    Meter,
    size_of,
)

# Past this many results, the library raises an error.
MOST_RESULTS: Final = 1_000_000
_ITERATOR_SIZE: Final = 8 * TABLE_SIZE


def pattern_counter(meter: Meter) -> Callable[[FunctionType], FunctionType]:
    """Makes copies of functions that match with our own engine, which counts steps.

    A copy has other globals, so that states without limits pay nothing.
    """

    def parse(text: str) -> Pattern:
        pay_for_parsing(meter, len(text))
        return Pattern(text, meter.charge, meter)

    remembered = lru_cache(maxsize=128)(parse)

    def compile_pattern(text: str) -> Pattern:
        return remembered(text) if len(text) <= LONGEST_SHARED else parse(text)

    def expander(pattern: str, template: str) -> Callable[[Found], Results]:
        expand, tally = expander_for(compile_pattern(pattern), template), Tally(meter)
        copies = template.count("%")

        def pay_and_expand(found: Found) -> Results:
            start, end = found.span()
            tally.add(len(template) - copies + copies * (end - start))
            return expand(found)

        return pay_and_expand

    def copy(function: FunctionType) -> FunctionType:
        names = function.__globals__ | {
            "compile_pattern": compile_pattern,
            "in_latest_terms": partial(_in_latest_terms, meter),
            "recall_pattern": {}.get,
            "_expander": expander,
        }
        return FunctionType(function.__code__, names, None, function.__defaults__)

    return copy


def _in_latest_terms(meter: Meter, pattern: str) -> str:
    """A version without `%g` may have to go through the pattern's escapes."""
    is_long = len(pattern) > LONGEST_SHARED
    if is_long and "%" in pattern and not current_state().version.has_printable_class:
        pay_for_parsing(meter, len(pattern))
    return in_latest_terms(pattern)


def _span(arguments: Arguments, default_end: int) -> int:
    """How many bytes lie between the positions that follow a string."""
    size = len(text_at(arguments, 0))
    start, end = integer_at(arguments, 1, 1), integer_at(arguments, 2, default_end)
    start = start + size + 1 if start < 0 else start
    end = end + size + 1 if end < 0 else end
    return max(min(end, size) - max(start, 1) + 1, 0)


def _sub(meter: Meter, function: Function, arguments: Arguments) -> Results:
    if len(text := text_at(arguments, 0)) < BYTES_PER_STEP:
        meter.reserve(2 * BYTES_PER_STEP)
    elif (length := _span(arguments, -1)) < len(text):
        meter.allocate(length)
    return function(*arguments)


def _codes(meter: Meter, function: Function, arguments: Arguments) -> Results:
    if len(arguments) > 2 and (count := _span(arguments, 0)) < MOST_RESULTS:
        meter.handle(count)
    return function(*arguments)


def _char(meter: Meter, function: Function, arguments: Arguments) -> Results:
    if len(arguments) > 1:
        meter.handle(len(arguments), 2 * ITEM_SIZE)
    return by_results(meter, function, arguments)


def _copy(meter: Meter, function: Function, arguments: Arguments) -> Results:
    meter.allocate(len(text_at(arguments, 0)))
    return function(*arguments)


def _change_case(meter: Meter, function: Function, arguments: Arguments) -> Results:
    if not (text := text_at(arguments, 0)).isascii():
        meter.reserve(2 * len(text))  # for a copy as `bytes`
    return _copy(meter, function, arguments)


def _scan(meter: Meter, function: Function, arguments: Arguments) -> Results:
    meter.scan(len(text_at(arguments, 0)))
    return function(*arguments)


def _tonumber(meter: Meter, function: Function, arguments: Arguments) -> Results:
    if arguments and type(text := arguments[0]) is str:
        meter.parse(text)
    return function(*arguments)


def _rep(meter: Meter, function: Function, arguments: Arguments) -> Results:
    version, text = current_state().version, text_at(arguments, 0)
    separator = text_at(arguments, 2) if version.has_rep_separator else ""
    count = max(integer_at(arguments, 1), 0)
    length = max((len(text) + len(separator)) * count - len(separator), 0)
    if length + len(separator) > version.max_string_size and length <= meter.max_size:
        return function(*arguments)  # It raises "resulting string too large".
    meter.allocate(length)
    if separator:
        meter.scan(len(text) + len(separator))
        meter.reserve(2 * length)
    return function(*arguments)


def _find(meter: Meter, function: Function, arguments: Arguments) -> Results:
    """A search for plain text is paid for afterwards, by how far it went."""
    results = function(*arguments)
    end = at(spread(results), 1)
    reached = end if type(end) is int else len(text_at(arguments, 0))
    start = max(integer_at(arguments, 2), 0)
    meter.scan(max(reached - start, 0) + len(text_at(arguments, 1)))
    return pay_for_results(meter, results)


def _gmatch(meter: Meter, function: Function, arguments: Arguments) -> Results:
    meter.reserve(_ITERATOR_SIZE)
    iterator = function(*arguments)
    assert callable(iterator)
    return metered(meter, iterator, by_results)


def _gsub(meter: Meter, function: Function, arguments: Arguments) -> Results:
    subject, pattern = text_at(arguments, 0), text_at(arguments, 1)
    replacement, template = at(arguments, 2), text_at(arguments, 2)
    meter.scan(len(subject) + len(pattern) + len(template))
    meter.reserve(len(subject))
    if callable(replacement):
        arguments = (*arguments[:2], _tallied(meter, replacement), *arguments[3:])
    elif "%" in template:
        pay_for_parsing(meter, len(template))
    elif NOT_LITERAL.isdisjoint(pattern := _in_latest_terms(meter, pattern)):
        count = subject.count(pattern)
        limit = integer_at(arguments, 3, count)
        if limit >= 0 or current_state().version.checks_counts:
            count = min(count, limit)
        meter.allocate(len(subject) + max(count, 0) * (len(template) - len(pattern)))
    results = function(*arguments)
    meter.check_size(length := size_of([first(results)]))
    meter.owe(length)
    return results


def _tallied(meter: Meter, source: Function) -> Function:
    """Wraps the function or table of a `gsub`, and charges for each replacement."""
    tally = Tally(meter)

    def replace(*captures: Value) -> Value:
        meter.reserve(size_of(captures) + TABLE_SIZE)
        if isinstance(source, Table):
            piece = source[captures[0]]
        else:
            piece = first(source(*captures))
        tally.add(len(piece) if type(piece) is str else 1)
        return piece

    return replace


def _formatted(meter: Meter, function: Function, arguments: Arguments) -> Results:
    pay_for_parsing(meter, len(text_at(arguments, 0)))
    return by_size(meter, function, arguments)


def _pack(meter: Meter, function: Function, arguments: Arguments) -> Results:
    layout = text_at(arguments, 0)
    pay_for_parsing(meter, len(layout))
    padded = sum(map(int, re.findall("c0*([0-9]{1,12})", layout)))
    meter.allocate(padded)
    meter.reserve(2 * max(padded, size_of(arguments)))  # for a copy as `bytes`
    return by_size(meter, function, arguments)


def _unpack(meter: Meter, function: Function, arguments: Arguments) -> Results:
    pay_for_parsing(meter, len(text_at(arguments, 0)))
    return by_results(meter, function, arguments)


STRING_COSTS: Final[dict[str, Cost]] = {
    "_G.require": _formatted,
    "_G.tonumber": _tonumber,
    "os.date": _formatted,
    "string.byte": _codes,
    "string.char": _char,
    "string.find": _find,
    "string.format": _formatted,
    "string.gfind": _gmatch,
    "string.gmatch": _gmatch,
    "string.gsub": _gsub,
    "string.lower": _change_case,
    "string.match": by_results,
    "string.pack": _pack,
    "string.packsize": _unpack,
    "string.rep": _rep,
    "string.reverse": _copy,
    "string.sub": _sub,
    "string.unpack": _unpack,
    "string.upper": _change_case,
    "utf8.char": _char,
    "utf8.codepoint": _codes,
    "utf8.len": _scan,
    "utf8.offset": _scan,
}
