"""The probes that recorded code calls. Each sums up every value that passes one place.

A probe runs none of the program's code, and keeps none of its tables or functions
alive. A recorded program has its process to itself, so these lists are global.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Final
from weakref import ref

from intopy.runtime.lua.core.values import (
    MAX_INTEGER,
    MIN_INTEGER,
    Boolean,
    Results,
    Table,
    Value,
    exact_integer,
    false,
)
from intopy.runtime.lua.tables.raw import raw_get

# Later positions in a list of values share one summary.
LEADING: Final = 8
# The constructor's number for a table that no recorded code made.
NO_CONSTRUCTOR: Final = -1

# Lua's own errors, as against those that a program raises.
_FAULT: Final = re.compile(r"(\S+):(\d+): (?:attempt to|bad argument|number has no)")

# What generated code calls, by number.
probes: Final[list[Callable[..., object]]] = []


class _Origin(ref[Table]):
    __slots__ = ("constructor",)

    constructor: int


# By `id`. An entry goes when its table does, as the address may be used again.
_origins: Final[dict[int, _Origin]] = {}
_origin_of: Final = _origins.get
_forget: Final = _origins.pop


def note_constructor(constructor: int, table: Table) -> Table:
    address = id(table)
    origin = _origins[address] = _Origin(table, partial(_forget, address))
    origin.constructor = constructor
    return table


def note_failure(places: set[tuple[str, str]], results: Results) -> Results:
    """Takes the results of a protected call, and adds the file and line of a fault."""
    if type(results) is tuple and len(results) > 1 and results[0] is false:
        places.update(_FAULT.findall(results[1]) if type(results[1]) is str else ())
    return results


class ValueProbe:
    """Sums up single values, and apart from them lists of values."""

    __slots__ = (
        "low",
        "high",
        "classes",
        "booleans",
        "constructors",
        "has_ascii",
        "lengths",
        "positions",
    )

    def __init__(self) -> None:
        self.low, self.high = MAX_INTEGER, MIN_INTEGER
        # Those whose values have nothing more to show: `str`, once one is not ASCII.
        self.classes: set[type] = set()
        self.booleans: set[Boolean] = set()
        self.constructors: set[int] = set()
        self.has_ascii = False
        self.lengths: set[int] = set()
        self.positions: list[ValueProbe] = []

    def see(self, value: Results) -> Results:
        if type(value) is int:
            if value > self.high:
                self.high = value
            if value < self.low:
                self.low = value
        elif type(value) in self.classes:
            pass
        elif isinstance(value, Table):
            origin = _origin_of(id(value))
            self.constructors.add(
                NO_CONSTRUCTOR if origin is None else origin.constructor
            )
        elif type(value) is str and value.isascii():
            self.has_ascii = True
        elif type(value) is Boolean:
            self.booleans.add(value)
        elif type(value) is tuple:
            self._see_list(value)
        else:
            self.classes.add(type(value))
        return value

    def _see_list(self, values: tuple[Value, ...]) -> None:
        positions = self.positions
        if len(values) not in self.lengths:
            while len(positions) < min(len(values), LEADING + 1):
                positions.append(ValueProbe())
            self.lengths.add(len(values))
        position = 0
        for value in values:
            positions[position].see(value)
            if position < LEADING:
                position += 1


class StoreProbe:
    """Notes what a store is about to do to a table's own contents."""

    __slots__ = ("outcomes",)

    def __init__(self) -> None:
        # The names of members of `porting.record.summaries.Access`.
        self.outcomes: set[str] = set()

    def see(self, table: Value, key: Value, value: Value) -> None:
        if not isinstance(table, Table):
            return
        if type(key) is float and (integer := exact_integer(key)) is not None:
            key = integer
        position, end = key if type(key) is int else 0, len(table.array_)
        old = table.array_[position] if 0 < position < end else raw_get(table, key)
        if value is None:
            if old is None:
                outcome = "REMOVED_NOTHING"
            else:
                outcome = "POPPED" if 0 < position == end - 1 else "REMOVED"
        elif old is not None:
            outcome = "OVERWROTE"
        elif position == end:
            outcome = "APPENDED"
        else:
            outcome = "LEFT_GAP" if position > 0 else "INSERTED"
        self.outcomes.add(outcome)
