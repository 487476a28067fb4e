"""The library under limits. Each function pays for the time and space that it takes."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial
from types import FunctionType
from typing import Final, TypeAlias

from intopy.runtime.lua.arguments import check_string, to_integer
from intopy.runtime.lua.calls import first, spread
from intopy.runtime.lua.constructors import new_table
from intopy.runtime.lua.embedding.metering import BYTES_PER_STEP, Meter, size_of
from intopy.runtime.lua.indexing import index, store
from intopy.runtime.lua.library.patterns import Pattern
from intopy.runtime.lua.metatables import set_metatable
from intopy.runtime.lua.operators import length
from intopy.runtime.lua.stack import chunk_of
from intopy.runtime.lua.state import State, metamethod
from intopy.runtime.lua.values import Function, Results, Table, Value

Arguments: TypeAlias = tuple[Value, ...]
Bound: TypeAlias = Callable[[Meter, Function, Arguments], Results]

# Nothing interrupts the reading of a pattern, a format or a source.
LONGEST_PROGRAM: Final = 1 << 16
_STEPS_OF_A_COLLECTION: Final = 10_000
_ITEMS_PER_STEP: Final = 8
_SHORT_RANGE: Final = 4096


def bound_library(state: State, meter: Meter) -> None:
    @lru_cache(maxsize=128)
    def counted_pattern(text: str) -> Pattern:
        _admit_program(meter, text)
        return Pattern(text, meter.charge)

    for path, bound in _BOUNDS.items():
        library, name = path.split(".")
        holder = index(state.globals, library)
        function = index(holder, name)
        assert type(function) is FunctionType
        if "compile_pattern" in function.__code__.co_names:
            function = _rebound(
                function, compile_pattern=counted_pattern, recall_pattern={}.get
            )
        store(holder, name, _bounded(meter, function, bound))


def _rebound(function: FunctionType, **names: object) -> FunctionType:
    """A copy with other globals, so that states without limits pay nothing."""
    namespace = function.__globals__ | names
    return FunctionType(function.__code__, namespace, None, function.__defaults__)


def _bounded(meter: Meter, function: Function, bound: Bound) -> Function:
    def bounded(*arguments: Value) -> Results:
        return bound(meter, function, arguments)

    return bounded


def _at(arguments: Arguments, position: int) -> Value:
    return arguments[position] if position < len(arguments) else None


def _text(arguments: Arguments, position: int) -> str:
    """Empty for an argument that the function will refuse."""
    value = _at(arguments, position)
    return check_string(value, 1) if isinstance(value, (str, int, float)) else ""


def _admit_program(meter: Meter, text: str) -> None:
    if len(text) > LONGEST_PROGRAM:
        need = f"a pattern, format, name or source of more than {LONGEST_PROGRAM} bytes"
        meter.stop("size", need)
    meter.charge(len(text) // _ITEMS_PER_STEP)


def _by_results(meter: Meter, function: Function, arguments: Arguments) -> Results:
    results = function(*arguments)
    if type(results) is str:
        meter.allocate(len(results))
    elif isinstance(results, tuple):
        meter.charge(
            len(results) // _ITEMS_PER_STEP + size_of(results) // BYTES_PER_STEP
        )
    return results


def _by_arguments(meter: Meter, function: Function, arguments: Arguments) -> Results:
    meter.allocate(size_of(arguments))
    return _by_results(meter, function, arguments)


def _scan(meter: Meter, function: Function, arguments: Arguments) -> Results:
    meter.scan(_text(arguments, 0))
    return function(*arguments)


def _find(meter: Meter, function: Function, arguments: Arguments) -> Results:
    results = function(*arguments)
    end = _at(spread(results), 1)
    reached = end if type(end) is int else len(_text(arguments, 0))
    start = max(to_integer(_at(arguments, 2)) or 0, 0)
    meter.charge(max(reached - start, 0) // BYTES_PER_STEP)
    return results


def _formatted(meter: Meter, function: Function, arguments: Arguments) -> Results:
    _admit_program(meter, _text(arguments, 0))
    return _by_arguments(meter, function, arguments)


def _pack(meter: Meter, function: Function, arguments: Arguments) -> Results:
    layout = _text(arguments, 0)
    _admit_program(meter, layout)
    meter.allocate(sum(map(int, re.findall("c0*([0-9]{1,12})", layout))))
    return _by_arguments(meter, function, arguments)


def _unpack(meter: Meter, function: Function, arguments: Arguments) -> Results:
    _admit_program(meter, _text(arguments, 0))
    return _by_results(meter, function, arguments)


def _rep(meter: Meter, function: Function, arguments: Arguments) -> Results:
    count = to_integer(_at(arguments, 1)) or 0
    if count > 0:
        text, separator = _text(arguments, 0), _text(arguments, 2)
        meter.allocate(len(text) * count + len(separator) * (count - 1))
    return function(*arguments)


def _gsub(meter: Meter, function: Function, arguments: Arguments) -> Results:
    subject, replacement = _text(arguments, 0), _at(arguments, 2)
    head, tail = arguments[:2], arguments[3:]
    meter.scan(subject)
    if callable(replacement):
        arguments = (*head, _tallied(meter, replacement), *tail)
    elif template := _text(arguments, 2):
        _admit_program(meter, template if "%" in template else "")
        copies = template.count("%")
        if (len(subject) + 1) * (len(template) + copies) > meter.max_size:
            rest, count = spread(function(*head, "", *tail))
            assert type(rest) is str and type(count) is int
            meter.allocate(count * len(template) + (len(subject) - len(rest)) * copies)
    return _single_result_checked(meter, function(*arguments))


def _single_result_checked(meter: Meter, results: Results) -> Results:
    meter.allocate(size_of([first(results)]))
    return results


def _tallied(meter: Meter, source: Function, extra: int = 0) -> Function:
    """Counts all that a function, or a table by its keys, gives as one string."""
    total = 0

    def give(*arguments: Value) -> Value:
        nonlocal total
        meter.charge()
        if isinstance(source, Table):
            piece = source[arguments[0]]
        else:
            piece = first(source(*arguments))
        total += extra + (len(piece) if type(piece) is str else 1)
        if total - extra > meter.max_size:
            meter.allocate(total)
        return piece

    return give


def _load(meter: Meter, function: Function, arguments: Arguments) -> Results:
    reader, total = _at(arguments, 0), 0

    def read(*_: Value) -> Value:
        nonlocal total
        assert callable(reader)
        piece = first(reader())
        total += size_of([piece])
        if total > LONGEST_PROGRAM:
            _admit_program(meter, " " * (LONGEST_PROGRAM + 1))
        meter.charge(size_of([piece]))
        return piece

    if type(reader) is FunctionType:
        arguments = (read, *arguments[1:])
    _admit_program(meter, _text(arguments, 0))
    # Compiling is slow enough to deserve a look at the clock.
    meter.charge(len(_text(arguments, 0)))
    meter.refuel()
    return function(*arguments)


def _collect(meter: Meter, function: Function, arguments: Arguments) -> Results:
    if _at(arguments, 0) in (None, "collect", "step"):
        meter.charge(_STEPS_OF_A_COLLECTION)
    return function(*arguments)


def _watched(
    meter: Meter, subject: Value, event: str = "__len", read: Function | None = None
) -> Value:
    """Stands for a table, and pays for each access, however many are asked for.

    A value that lacks the event is left for the function to refuse.
    """
    if not isinstance(subject, Table) and metamethod(subject, event) is None:
        return subject

    def get(_: Value = None, key: Value = None, *rest: Value) -> Value:
        meter.charge()
        return index(subject, key) if read is None else first(read(key))

    def put(*arguments: Value) -> None:
        meter.charge()
        store(subject, arguments[1], arguments[2])

    metatable, stand_in = new_table(), new_table()
    metatable["__index"], metatable["__newindex"] = get, put
    metatable["__len"] = lambda *_: length(subject)
    set_metatable(stand_in, metatable)
    return stand_in


def _plain_items(value: Value) -> list[Value] | None:
    return value.array_ if isinstance(value, Table) and value.meta_ is None else None


def _shift(meter: Meter, function: Function, arguments: Arguments, at: int) -> Results:
    """`insert` and `remove`, which move items only when they have a position."""
    if len(arguments) < at:
        return function(*arguments)
    items = _plain_items(arguments[0])
    if items is None:
        return function(_watched(meter, arguments[0]), *arguments[1:])
    meter.charge(len(items) // BYTES_PER_STEP)
    return function(*arguments)


def _concat(meter: Meter, function: Function, arguments: Arguments) -> Results:
    subject, gap = _at(arguments, 0), len(_text(arguments, 1))
    items = _plain_items(subject)
    if items is not None and len(arguments) < 3:
        meter.charge(len(items) // _ITEMS_PER_STEP)
        meter.allocate(size_of(items) - 1 + gap * max(len(items) - 2, 0))
    elif arguments:
        read = _tallied(meter, lambda *keys: index(subject, keys[0]), gap)
        arguments = (_watched(meter, subject, read=read), *arguments[1:])
    return _single_result_checked(meter, function(*arguments))


def _move(meter: Meter, function: Function, arguments: Arguments) -> Results:
    start, end = (to_integer(_at(arguments, at)) or 0 for at in (1, 2))
    if end - start < _SHORT_RANGE or len(arguments) < 4:
        meter.charge(min(max(end - start, 0), _SHORT_RANGE))
        return function(*arguments)
    source, target = arguments[0], _at(arguments, 4)
    target = source if target is None else target
    watched = _watched(meter, target, "__newindex")
    function(watched if source is target else source, *arguments[1:4], watched)
    return target


def _sort(meter: Meter, function: Function, arguments: Arguments) -> Results:
    items, order = _plain_items(_at(arguments, 0)), _at(arguments, 1)
    if items is not None and order is None:
        if set(map(type, items[1:])) in ({int}, {str}):
            meter.charge(len(items) + size_of(items) // BYTES_PER_STEP)
            return function(*arguments)
    elif items is not None and chunk_of(order):
        return function(*arguments)
    return function(*(_watched(meter, each) for each in arguments[:1]), order)


_BOUNDS: Final[dict[str, Bound]] = {
    "_G.collectgarbage": _collect,
    "_G.load": _load,
    "_G.print": _by_arguments,
    "_G.require": _formatted,
    "_G.tonumber": _scan,
    "_G.warn": _by_arguments,
    "debug.traceback": _by_results,
    "os.date": _formatted,
    "string.byte": _by_results,
    "string.char": _by_results,
    "string.find": _find,
    "string.format": _formatted,
    "string.gmatch": _by_results,
    "string.gsub": _gsub,
    "string.lower": _by_results,
    "string.match": _by_results,
    "string.pack": _pack,
    "string.packsize": _unpack,
    "string.rep": _rep,
    "string.reverse": _by_results,
    "string.sub": _by_results,
    "string.unpack": _unpack,
    "string.upper": _by_results,
    "table.concat": _concat,
    "table.insert": partial(_shift, at=3),
    "table.move": _move,
    "table.remove": partial(_shift, at=2),
    "table.sort": _sort,
    "table.unpack": _by_results,
    "utf8.char": _by_results,
    "utf8.codepoint": _by_results,
    "utf8.len": _scan,
    "utf8.offset": _scan,
}
