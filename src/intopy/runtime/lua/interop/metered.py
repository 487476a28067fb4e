"""Charging a state that has limits for the values that pass to and from Python."""

from __future__ import annotations

from functools import wraps

from intopy.runtime.lua.core.values import Function, Results, Table, Value
from intopy.runtime.lua.interop.protocols import Converter
from intopy.runtime.lua.sandbox.costs import pay_for_results
from intopy.runtime.lua.sandbox.metering import (
    ENTRY_SIZE,
    ITEM_SIZE,
    STRING_SIZE,
    TABLE_SIZE,
    Meter,
    size_of,
)


def pay_for_export(bridge: Converter, meter: Meter, values: tuple[Value, ...]) -> None:
    """Call it before values go to Python. ASCII text is free, as it is not copied."""
    length = 0
    for value in values:
        if type(value) is str and not (bridge.encoding and value.isascii()):
            length += len(value)
    if length:
        meter.scan(length)
        meter.reserve(length)


def pay_for_arguments(meter: Meter, values: tuple[Value, ...]) -> None:
    """What the host passes takes memory, but none of the script's steps."""
    meter.room -= size_of(values) + STRING_SIZE * len(values)


def pay_for_table(meter: Meter, table: Table) -> None:
    """Call it after a list or a dict has been copied to a table."""
    entries, items = table.hash_, table.array_
    size = TABLE_SIZE + ITEM_SIZE * len(items) + ENTRY_SIZE * len(entries)
    size += size_of(items) + size_of(entries) + size_of(entries.values())
    if meter.is_in_callback:
        meter.owe(size)
    else:
        meter.room -= size


def metered_callback(bridge: Converter, meter: Meter, function: Function) -> Function:
    @wraps(function, assigned=())
    def pay_and_call(*arguments: Value) -> Results:
        pay_for_export(bridge, meter, arguments)
        was_in_callback, meter.is_in_callback = meter.is_in_callback, True
        try:
            results = function(*arguments)
        finally:
            meter.is_in_callback = was_in_callback
        meter.check_clock()
        return pay_for_results(meter, results)

    return pay_and_call
