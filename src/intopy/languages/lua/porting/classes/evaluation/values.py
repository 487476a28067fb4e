"""The values that evaluation works on, and a heap whose changes can be undone."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.members import Member


class Undecided(Exception):
    """The code fails, takes too long, or depends on what only a run can tell."""


class Unknown:
    """Any value. It can be passed on and stored, but not looked at."""


@dataclass(slots=True, eq=False)
class Table:
    fields: dict[Key, Value] = field(default_factory=dict)
    metatable: Table | None = None


@dataclass(slots=True, eq=False)
class Cell:
    value: Value | Values
    # The call in which its variable was declared. No other may assign it.
    epoch: int


@dataclass(slots=True, eq=False)
class Closure:
    function: ir.Function
    # Empty for a function of a top level.
    upvalues: dict[ir.Local | ir.Temporary, Cell]


@dataclass(slots=True, eq=False)
class Native:
    call: Callable[[Values], Values]


Key: TypeAlias = str | float | Table | Closure | Member | Native
Value: TypeAlias = Key | Unknown | None
Values: TypeAlias = tuple[Value, ...]


def is_true(value: Value) -> bool:
    if isinstance(value, Unknown):
        raise Undecided
    return value is not None and value is not False


def is_same(first: Value, second: Value) -> bool:
    """Raw equality, under which an unknown value equals only itself."""
    return first == second and (type(first) is bool) == (type(second) is bool)


def as_key(value: Value) -> Key:
    """Python would confuse booleans with 0 and 1, and no class needs such keys."""
    if value is None or isinstance(value, (Unknown, bool)):
        raise Undecided
    return value


class Write(NamedTuple):
    table: Table
    # None stands for the metatable.
    key: Key | None
    old: Value
    new: Value


@dataclass(slots=True)
class Heap:
    writes: list[Write] = field(default_factory=list)
    made: list[Table] = field(default_factory=list)
    # A key of None stands for all.
    reads: list[tuple[Table, Key | None]] = field(default_factory=list)

    def new_table(self, metatable: Table | None = None) -> Table:
        self.made.append(Table({}, metatable))
        return self.made[-1]

    def get(self, table: Table, key: Key) -> Value:
        self.reads.append((table, key))
        return table.fields.get(key)

    def entries(self, table: Table) -> list[tuple[Key, Value]]:
        self.reads.append((table, None))
        return [*table.fields.items()]

    def length(self, table: Table) -> int:
        count = sum(type(key) is int for key, _ in self.entries(table))
        items = [table.fields.get(position + 1) for position in range(count)]
        if any(item is None or isinstance(item, Unknown) for item in items):
            raise Undecided
        return count

    def set(self, table: Table, key: Key | None, value: Value) -> None:
        old = table.metatable if key is None else table.fields.get(key)
        if not is_same(old, value):
            self.writes.append(Write(table, key, old, value))
            _put(table, key, value)

    def undo(self, count: int) -> None:
        """Takes back all but the first `count` writes."""
        while len(self.writes) > count:
            table, key, old, _ = self.writes.pop()
            _put(table, key, old)

    @contextmanager
    def trial(self) -> Iterator[None]:
        """What happens within it leaves no trace."""
        writes, made, reads = len(self.writes), len(self.made), len(self.reads)
        try:
            yield
        finally:
            self.undo(writes)
            del self.made[made:], self.reads[reads:]


def _put(table: Table, key: Key | None, value: Value) -> None:
    if key is None:
        table.metatable = value if isinstance(value, Table) else None
    elif value is None:
        del table.fields[key]
    else:
        table.fields[key] = value
