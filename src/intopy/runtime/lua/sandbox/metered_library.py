"""Wrapping the library for a state with limits, so each call is charged for."""

from __future__ import annotations

from types import FunctionType
from typing import Final

from intopy.runtime.lua.collector.memory import STACK_SIZE
from intopy.runtime.lua.core.state import State
from intopy.runtime.lua.core.values import Function, Results, Table, Value
from intopy.runtime.lua.operations.calls import callee, first
from intopy.runtime.lua.operations.loops import lua_next
from intopy.runtime.lua.sandbox.costs import (
    Arguments,
    Cost,
    at,
    by_size,
    metered,
    metered_forwarder,
    pay_for_parsing,
    pay_for_results,
    text_at,
)
from intopy.runtime.lua.sandbox.metering import (
    STEPS_OF_A_COLLECTION,
    TABLE_SIZE,
    Meter,
)
from intopy.runtime.lua.sandbox.string_costs import STRING_COSTS, pattern_counter
from intopy.runtime.lua.sandbox.table_costs import TABLE_COSTS
from intopy.runtime.lua.startup.opening import library_of
from intopy.runtime.lua.tables.raw import own_entries

# These, and all of `math`, `bit` and `bit32`, need no wrapper: they take constant time
# for each argument, which the caller has paid for. Parsing a number, walking the stack
# and raising an error charge for themselves.
_FREE: Final = {
    "_G": "assert error getmetatable ipairs rawlen select type",
    "coroutine": "close isyieldable running status yield",
    "os": "clock difftime time",
    "string": "len",
    "utf8": "codes",
}
_FORWARDERS: Final = frozenset({"_G.pcall", "_G.xpcall", "coroutine.resume"})
# A script's own source is optimised only if it is this short.
_SHORT_SOURCE: Final = 1024
# The memory that the compiler takes for a byte of dense source.
_COMPILED_BYTE_SIZE: Final = 1536


def meter_library(state: State, meter: Meter) -> None:
    """Wraps each function. One that is listed nowhere pays by its values' size."""
    count_patterns = pattern_counter(meter)
    for library in library_of(state.version).keys() - {"bit", "bit32", "math"}:
        if not isinstance(holder := state.globals[library], Table):
            continue
        free = _FREE.get(library, "").split()
        for name, function in [*own_entries(holder).items()]:
            path = f"{library}.{name}"
            if type(function) is not FunctionType or name in free:
                continue
            if "compile_pattern" in function.__code__.co_names:
                function = count_patterns(function)
            if path in _FORWARDERS:
                holder[name] = metered_forwarder(meter, function)
            else:
                holder[name] = metered(meter, function, _COSTS.get(path, by_size))
    pairs = library_of(state.version)["_G"]["pairs"]
    _hide_free_next(state.globals, callee(pairs), meter)


def _hide_free_next(names: Table, pairs: Function, meter: Meter) -> None:
    """Makes `pairs` return the metered `next`, not the original."""
    paying = names["next"]

    def cost(meter: Meter, function: Function, arguments: Arguments) -> Results:
        results = function(*arguments)
        assert isinstance(results, tuple)
        return (paying, *results[1:]) if results[0] is lua_next else results

    names["pairs"] = metered(meter, pairs, cost)


def _load(meter: Meter, function: Function, arguments: Arguments) -> Results:
    reader, total = at(arguments, 0), 0
    outer = meter.optimises, meter.is_loading

    def pay(length: int) -> None:
        nonlocal total
        total += length
        pay_for_parsing(meter, total if total > meter.longest_program else 0)
        meter.charge(length)
        meter.check_clock()
        meter.optimises, meter.is_loading = total <= _SHORT_SOURCE, True

    def read(*_: Value) -> Value:
        assert callable(reader)
        meter.optimises, meter.is_loading = outer
        piece = first(reader())
        pay(length := len(text_at((piece,), 0)))
        # It is parsed as it comes, and compiled at its end.
        meter.reserve((length or total) * _COMPILED_BYTE_SIZE)
        return piece

    meter.scan(len(text_at(arguments, 1)) + len(text_at(arguments, 2)))
    try:
        if type(reader) is FunctionType:
            return function(read, *arguments[1:])
        pay(len(text_at(arguments, 0)))
        meter.reserve(total * _COMPILED_BYTE_SIZE)
        return function(*arguments)
    finally:
        meter.optimises, meter.is_loading = outer


def _collect(meter: Meter, function: Function, arguments: Arguments) -> Results:
    if at(arguments, 0) in (None, "collect", "step"):
        meter.charge(STEPS_OF_A_COLLECTION)
    return function(*arguments)


def _newproxy(meter: Meter, function: Function, arguments: Arguments) -> Results:
    meter.build(8 * TABLE_SIZE)
    return function(*arguments)


def _create(meter: Meter, function: Function, arguments: Arguments) -> Results:
    meter.build(STACK_SIZE)
    return function(*arguments)


def _wrap(meter: Meter, function: Function, arguments: Arguments) -> Results:
    resume = _create(meter, function, arguments)
    assert callable(resume)
    return metered_forwarder(meter, resume)


def _tostring(meter: Meter, function: Function, arguments: Arguments) -> Results:
    text = function(*arguments)
    return text if text is arguments[0] else pay_for_results(meter, text)


def _getinfo(meter: Meter, function: Function, arguments: Arguments) -> Results:
    meter.build(8 * TABLE_SIZE)
    return by_size(meter, function, arguments)


_COSTS: Final[dict[str, Cost]] = {
    **STRING_COSTS,
    **TABLE_COSTS,
    "_G.collectgarbage": _collect,
    "_G.load": _load,
    "_G.loadstring": _load,
    "_G.newproxy": _newproxy,
    "_G.tostring": _tostring,
    "coroutine.create": _create,
    "coroutine.wrap": _wrap,
    "debug.getinfo": _getinfo,
}
