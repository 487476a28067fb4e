"""`pairs` and `ipairs`, as objects that a `while` loop steps through."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Final

from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.operations import loops
from intopy.runtime.lua.ported.border import Border
from intopy.runtime.lua.ported.shortcuts.crossing import STAND_IN, UNKNOWN, list_of
from intopy.runtime.lua.ported.shortcuts.tables import (
    entries_of,
    index,
    is_ordinary,
    item_at,
    may_have,
)
from intopy.runtime.lua.ported.shortcuts.values import TABLE
from intopy.runtime.lua.tables import raw, traversal

_MANY_ENTRIES: Final = traversal.MANY_ENTRIES
_SET_SLOT: Final = raw.set_slot
_NO_KEYS: Final[list[Value]] = []
_NO_ENTRIES: Final[dict[Value, Value]] = {}


class Items:
    """`each_item`."""

    def __init__(self, table: Value) -> None:
        self._table: Final[Any] = table
        # The runtime's iterator, which takes over at the first hard case.
        self._rows: Iterator[tuple[int, Value]] | None = None
        self.key = 0
        self.value: Value = None

    def advance(self) -> bool:
        table, key = self._table, self.key + 1
        self.key = key
        if self._rows is None:
            if isinstance(table, TABLE):
                size: int = table.size_
                if key <= size:
                    items: list[Value] = table.array_
                    self.value = items[key]
                    return self.value is not None
                if (found := item_at(table, key)) is not UNKNOWN:
                    self.value = found
                    return found is not None
            self._rows = loops.each_item(table, key)
        for row in self._rows:
            self.value = row[1]
            return True
        return False


class Pairs:
    """`each_pair`, in the steps of `raw_pairs`. It must be closed."""

    def __init__(self, table: Any) -> None:
        self._table: Final = table
        self._rows: Iterator[tuple[Value, ...]] | None = None
        self._walk: ListWalk | KeyWalk | None = None
        self._items = _NO_KEYS
        self._entries = _NO_ENTRIES
        self._keys: Final[list[Value]] = []
        self._position = 0
        self._is_in_array = True
        self.key: Value = None
        self.value: Value = None
        if _is_simple(table):
            self._items, self._entries = table.array_, entries_of(table)
            _set_cursor(table, self._keys)
        elif list_of(table) is not None:
            self._walk = ListWalk(table)
        elif (keys := _plain_keys(table)) is not None:
            self._walk = KeyWalk(table, keys)
        else:
            self._rows = loops.each_pair(table)

    def advance(self) -> bool:
        if self._rows is not None:
            for row in self._rows:
                self.key, self.value = row[0], row[1]
                return True
            return False
        if (walk := self._walk) is not None:
            is_found = walk.advance()
            self.key, self.value = walk.key, walk.value
            return is_found
        position = self._position
        if self._is_in_array:
            while position + 1 < len(self._items):
                position += 1
                if (value := self._items[position]) is not None:
                    self._position, self.key, self.value = position, position, value
                    return True
            self._is_in_array, position = False, 0
            for key in self._entries:
                self._keys.append(key)
        while position < len(self._keys):
            key = self._keys[position]
            position += 1
            if (value := self._entries.get(key)) is not None:
                self._position, self.key, self.value = position, key, value
                return True
        return False

    def close(self) -> None:
        if self._rows is not None:
            self._rows = None
        elif self._walk is None and getattr(self._table, "cursor_", None) is self._keys:
            _set_cursor(self._table, None)


class ListWalk:
    """`SequenceOrder.pairs`."""

    def __init__(self, table: Any) -> None:
        self._table: Final = table
        self._order: Final = table.cursor_.order
        self.key: Value = None
        self.value: Value = None

    def advance(self) -> bool:
        key = 0 if self.key is None else self.key
        if type(key) is int and list_of(self._table) is not None:
            found = item_at(self._table, key + 1)
            if found is not None and found is not UNKNOWN:
                self.key, self.value = key + 1, found
                if self._order.furthest <= key:
                    self._order.furthest = self.key
                return True
        if (entry := traversal.raw_next(self._table, self.key)) is not None:
            self.key, self.value = entry
        return entry is not None


class KeyWalk:
    """`KeyOrder.pairs`."""

    def __init__(self, table: Any, keys: list[str]) -> None:
        self._table: Final = table
        self._border: Final[Border] = table.hash_.border
        self._keys: Final = keys
        self._position = 0
        self.key: Value = None
        self.value: Value = None

    def advance(self) -> bool:
        while self._position < len(self._keys):
            self.key = self._keys[self._position]
            self._position += 1
            if self._table.meta_ is None:
                self.value = index(self._border, self._table, self.key)
            else:
                self.value = raw.raw_get(self._table, self.key)
            if self.value is not None:
                return True
        return False


def _plain_keys(table: Any) -> list[str] | None:
    """Those of a dict that it stands for, if they are ASCII and in their own order."""
    if not (isinstance(table, STAND_IN) and table.meta_ is None):
        return None
    entries = table.hash_.original
    if type(entries) is not dict or table.cursor_.order.keys:
        return None
    keys: list[str] = []
    for key, value in entries.items():
        if not (type(key) is str and key.isascii()):
            return None
        if value is not None:
            keys.append(key)
    return keys


def _set_cursor(table: Any, keys: list[Value] | None) -> None:
    if table.meta_ is None:
        table.cursor_ = keys
    else:
        # Its class may have a `__setattr__`, which is slower.
        _SET_SLOT(table, "cursor_", keys)


def _is_simple(table: Any) -> bool:
    """A loop that stops early must not pay for all of a large table."""
    if not (isinstance(table, TABLE) and is_ordinary(table)):
        return False
    if (metatable := table.meta_) is not None and may_have(metatable, "__pairs"):
        return False
    return len(entries_of(table)) <= _MANY_ENTRIES and table.cursor_ is None
