"""Iterating over a Lua value from Python, as `pairs` does. Each step takes the lock."""

from __future__ import annotations

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from copy import copy
from itertools import repeat, tee

from intopy.runtime.lua.core.state import metamethod
from intopy.runtime.lua.core.values import Table, Userdata, Value, type_name
from intopy.runtime.lua.interop.protocols import Converter, Dynamic
from intopy.runtime.lua.operations.loops import each_pair
from intopy.runtime.lua.tables.raw import own_entries, raw_get
from intopy.runtime.lua.tables.traversal import raw_pairs


def has_pairs(value: Value) -> bool:
    is_object = isinstance(value, (Table, Userdata))
    return is_object and metamethod(value, "__pairs") is not None


def walk(bridge: Converter, value: Value) -> Iterator[tuple[Value, ...]]:
    if bridge.lock.hold(has_pairs, value):
        return _walk_by_metamethod(bridge, value)
    if not isinstance(value, Table):
        raise TypeError(f"a Lua {type_name(value)} is not iterable")
    return map(bridge.lock.hold, repeat(raw_pairs(value).__next__))


def _walk_by_metamethod(bridge: Converter, value: Value) -> Iterator[tuple[Value, ...]]:
    rows = bridge.enter(each_pair, value)
    while row := bridge.enter(lambda: next(rows, None)):
        yield row


class Entries(Mapping["Dynamic", "Dynamic"]):
    """What `pairs` gives for a table, by the rules of a dict."""

    def __init__(self, bridge: Converter, table: Table) -> None:
        self._bridge = bridge
        self._table = table
        # `list` asks for the length too, and `__pairs` may not give its entries twice.
        is_custom = bridge.lock.hold(has_pairs, table)
        self._walk = tee(walk(bridge, table), 1)[0] if is_custom else None

    def rows(self) -> Iterator[tuple[Dynamic, Dynamic]]:
        convert = self._bridge.to_python
        return ((convert(key), convert(item)) for key, item in self._lua_rows())

    def _lua_rows(self) -> Iterator[tuple[Value, ...]]:
        if self._walk is None:
            return walk(self._bridge, self._table)
        return copy(self._walk)

    def __getitem__(self, key: object) -> Dynamic:
        bridge = self._bridge
        if self._walk is None:
            found = bridge.lock.hold(lambda: raw_get(self._table, bridge.to_lua(key)))
            item = bridge.to_python(found)
        else:
            item = next((item for each, item in self.rows() if each == key), None)
        if item is None:
            raise KeyError(key)
        return item

    def __iter__(self) -> Iterator[Dynamic]:
        return (self._bridge.to_python(key) for key, _ in self._lua_rows())

    def __len__(self) -> int:
        if self._walk is None:
            return self._bridge.lock.hold(_count_entries, self._table)
        return sum(1 for _ in self._lua_rows())


def _count_entries(table: Table) -> int:
    return len(table.array_) - table.array_.count(None) + len(own_entries(table))


class Items(ItemsView["Dynamic", "Dynamic"]):
    _mapping: Entries

    def __iter__(self) -> Iterator[tuple[Dynamic, Dynamic]]:
        return self._mapping.rows()


class Values(ValuesView["Dynamic"]):
    _mapping: Entries

    def __iter__(self) -> Iterator[Dynamic]:
        return (item for _, item in self._mapping.rows())

    def __contains__(self, item: object) -> bool:
        return item in iter(self)
