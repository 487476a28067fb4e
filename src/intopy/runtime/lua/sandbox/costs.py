"""Helpers for the cost functions, which charge a script for its library calls.

A cost function is given the meter, the library function and the arguments. It charges
for the call, and makes it. Bad arguments are left for the library function to report.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Final, TypeAlias

from intopy.runtime.lua.core.bounded_cache import LONGEST_SHARED
from intopy.runtime.lua.core.values import Function, Results, Value
from intopy.runtime.lua.operations.arguments import check_string, to_integer
from intopy.runtime.lua.sandbox.metering import (
    BYTES_PER_STEP,
    ITEM_SIZE,
    STRING_SIZE,
    VALUES_PER_STEP,
    Meter,
    size_of,
)

Arguments: TypeAlias = tuple[Value, ...]
Cost: TypeAlias = Callable[[Meter, Function, Arguments], Results]

# What a byte of a pattern or a format may take, once it has been parsed.
_PARSED_BYTE_SIZE: Final = 128


def metered(meter: Meter, function: Function, cost: Cost) -> Function:
    @wraps(function, assigned=())
    def pay_and_call(*arguments: Value) -> Results:
        return cost(meter, function, arguments)

    return pay_and_call


def metered_forwarder(meter: Meter, function: Function) -> Function:
    """For `pcall` and its kin. Their calls nest, so this adds one frame and not two."""

    @wraps(function, assigned=())
    def forward(*arguments: Value) -> Results:
        if len(arguments) >= VALUES_PER_STEP:
            meter.spread(arguments)
        results = function(*arguments)
        if type(results) is tuple and len(results) >= VALUES_PER_STEP:
            meter.spread(results)
        return results

    return forward


def at(arguments: Arguments, position: int) -> Value:
    return arguments[position] if position < len(arguments) else None


def text_at(arguments: Arguments, position: int) -> str:
    value = arguments[position] if position < len(arguments) else None
    if type(value) is str:
        return value
    return check_string(value, 1) if isinstance(value, (int, float)) else ""


def integer_at(arguments: Arguments, position: int, default: int = 0) -> int:
    value = arguments[position] if position < len(arguments) else None
    if type(value) is int:
        return value
    return default if value is None else to_integer(value) or 0


def pay_for_parsing(meter: Meter, length: int) -> None:
    """Call it before a pattern, a format, a module's name or a source is parsed."""
    if length > meter.longest_program:
        kinds = "a pattern, format, name or source"
        meter.stop("size", f"{kinds} of more than {meter.longest_program} bytes")
    meter.handle(length, _PARSED_BYTE_SIZE if length > LONGEST_SHARED else 0)


def pay_for_results(meter: Meter, results: Results) -> Results:
    """Charges afterwards, for work whose size could not be foreseen."""
    if type(results) is str:
        meter.room -= len(results) + STRING_SIZE
        meter.fuel -= len(results) // BYTES_PER_STEP
    elif isinstance(results, tuple):
        meter.room -= (length := size_of(results)) + STRING_SIZE * len(results)
        meter.handle(len(results), 0)
        meter.fuel -= length // BYTES_PER_STEP
    if meter.fuel < 0:
        meter.refuel()
    if meter.room < 0:
        meter.make_room(0)
    return results


def by_results(meter: Meter, function: Function, arguments: Arguments) -> Results:
    results = function(*arguments)
    if type(results) is str:
        meter.check_size(len(results))
    return pay_for_results(meter, results)


def by_size(meter: Meter, function: Function, arguments: Arguments) -> Results:
    """For a function that may read and copy all that it is given."""
    meter.handle(len(arguments))
    meter.allocate(size_of(arguments))
    return by_results(meter, function, arguments)


class Tally:
    """Pays for the pieces of a string as they come, and for joining them."""

    __slots__ = ("_meter", "_gap", "_length", "_reserved")

    def __init__(self, meter: Meter, gap: int = 0) -> None:
        self._meter = meter
        self._gap = gap
        self._length = -gap
        self._reserved = 0

    def add(self, length: int) -> None:
        meter = self._meter
        grown = length + (self._gap if self._length >= 0 else 0)
        self._length += length + self._gap
        meter.check_size(self._length)
        meter.charge(1 + grown // BYTES_PER_STEP)
        meter.reserve(length + 2 * (STRING_SIZE + ITEM_SIZE))
        # The pieces may all be one string, which measuring memory counts only once.
        if self._length > self._reserved:
            self._reserved = self._length + self._length // 4
            meter.reserve(self._length)
