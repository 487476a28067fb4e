"""`next` and `pairs` on a table's own entries.

A walk visits the array in order, then the other keys as they were added. The keys that
a constructor names come in the order written, wherever they are kept. A walk may change
or clear any entry, which Python's dicts don't allow.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import filterfalse, islice
from operator import is_not
from typing import Final, Protocol
from weakref import ref

from intopy.runtime.lua.core.errors import fault
from intopy.runtime.lua.core.state import charge, current_state
from intopy.runtime.lua.core.values import (
    MAX_INTEGER,
    NO_ENTRIES,
    Table,
    Value,
    exact_integer,
)
from intopy.runtime.lua.tables.raw import own_entries, raw_get

# A walk of a large table copies its keys in growing batches, as many stop early.
_FIRST_KEYS: Final = 8
MANY_ENTRIES: Final = 64
_LONG_STRING: Final = 1024
_LONG_ARRAY: Final = 256
_STRIDE: Final = 64
# The bytes that a cursor takes for each key.
_POSITION_SIZE: Final = 96
_HOLES: Final[list[Value]] = [None] * _STRIDE


def raw_pairs(table: Table) -> Iterator[tuple[Value, Value]]:
    entries = table.hash_
    if entries is NO_ENTRIES:
        entries = own_entries(table)
    # Stored as the table's cursor, this lets `next` go on from a key that is cleared.
    keys: list[Value] = []
    try:
        if len(table.array_) > 1:
            if (cursor := table.cursor_) is None:
                table.cursor_ = keys
            elif type(cursor) is Cursor:
                cursor.reach(len(table.array_))
            elif type(cursor) is OrderedCursor:
                yield from cursor.order.pairs(table)
                return
            items = table.array_
            if len(items) > _LONG_ARRAY and _may_be_sparse(items):
                index = 0
                while index := _item_after(items, index):
                    yield index, items[index]
            else:
                for index, value in enumerate(items):
                    if value is not None:
                        yield index, value
        if not entries:
            return
        if (cursor := table.cursor_) is None:
            table.cursor_ = keys
        elif type(cursor) is OrderedCursor:
            yield from cursor.order.pairs(table)
            return
        if len(entries) <= MANY_ENTRIES:
            keys += entries
            ahead = keys
        else:
            wanted: int | None = _FIRST_KEYS
            while True:
                ahead = [*filterfalse(set(keys).__contains__, islice(entries, wanted))]
                keys += ahead
                if wanted is None:
                    break
                for key in ahead:
                    if (value := entries.get(key)) is not None:
                        yield key, value
                wanted = 4 * len(keys) if 32 * len(keys) < len(entries) else None
        for key in ahead:
            value = entries.get(key)
            if value is not None:
                yield key, value
    finally:
        if table.cursor_ is keys:
            table.cursor_ = None


def raw_next(
    table: Table, key: Value, is_as_written: bool = True
) -> tuple[Value, Value] | None:
    items, entries = table.array_, table.hash_
    if entries is NO_ENTRIES:
        entries = own_entries(table)
    if key is None and len(items) == 1 and not entries:
        return None
    cursor = table.cursor_
    if type(cursor) is not Cursor:
        if not isinstance(cursor, Cursor):
            charge(len(entries) // _STRIDE, len(entries) * _POSITION_SIZE)
            walked = cursor if isinstance(cursor, list) else None
            cursor = table.cursor_ = Cursor(entries, walked)
        elif is_as_written and type(cursor) is OrderedCursor:
            return cursor.order.entry_after(table, key)
    if len(cursor.live) == len(entries):
        # The usual steps through the hash, with no key added and none to skip.
        if key is not None:
            position = cursor.live.get(key)
        else:
            position = cursor.start - 1 if len(items) == 1 else None
        if position is not None:
            keys = cursor.keys
            if position + 1 == len(keys):
                return None
            if (following := keys[position + 1]) is not None:
                return following, entries[following]
    if type(key) is float:
        integer = exact_integer(key)
        key = key if integer is None else integer
    if key is None:
        cursor.reach(len(items))
        key = 0
    elif type(key) is not int or not 0 < key < len(items):
        position = cursor.position_after(key)
        if position is not None:
            return cursor.entry_from(position)
        if type(key) is not int or not 0 < key < cursor.array_reach:
            raise fault("invalid key to 'next'")
    index = _item_after(items, key)
    return (index, items[index]) if index else cursor.first_entry()


def _may_be_sparse(items: list[Value]) -> bool:
    """Samples an array. Under limits it says yes, so runs of holes are charged for."""
    has_limits = current_state().meter is not None
    return has_limits or items[:: len(items) // 8].count(None) > 7


def _item_after(items: list[Value], index: int) -> int:
    """The next index that is no hole, or 0."""
    while (index := index + 1) < len(items):
        if items[index] is not None:
            return index
        if not index % _STRIDE and items[index : index + _STRIDE] == _HOLES:
            index += _STRIDE - 1
            charge(1)
    return 0


class Cursor:
    """The position of each key outside the array, so `next` takes constant time."""

    __slots__ = ("entries", "keys", "live", "cleared", "start", "array_reach")

    def __init__(self, entries: dict[Value, Value], walked: list[Value] | None) -> None:
        self.entries = entries
        # In order, with None where a key was cleared.
        self.keys: list[Value] = []
        self.live: dict[Value, int] = {}
        self.cleared: dict[object, int] = {}
        # No live key stands before this.
        self.start = 0
        # Integers below this have been in the array, which shrinks as it is cleared.
        # None of them is in `cleared`.
        self.array_reach = 0 if walked is None else MAX_INTEGER
        for key in walked or ():
            self.keys.append(key)
            if key in entries:
                self.live[key] = len(self.keys) - 1
            else:
                self._clear(key, len(self.keys) - 1)
        for key in entries:
            if key not in self.live:
                self.live[key] = len(self.keys)
                self.keys.append(key)

    def forget(self, key: Value) -> None:
        """Called just before a key is removed."""
        self._catch_up()
        # A stand-in's cursor lists no keys.
        if (position := self.live.pop(key, None)) is not None:
            self._clear(key, position)

    def reach(self, length: int) -> None:
        """Called as a walk enters the array: forgets cleared keys that are in it."""
        if length > self.array_reach:
            if self.cleared:
                for index in range(max(self.array_reach, 1), length):
                    self.cleared.pop(index, None)
            self.array_reach = length

    def position_after(self, key: Value) -> int | None:
        if len(self.live) != len(self.entries):
            self._catch_up()
        position = self.live.get(key)
        if position is None:
            position = self.cleared.get(_weakly(key))
        return None if position is None else position + 1

    def first_entry(self) -> tuple[Value, Value] | None:
        self._catch_up()
        while self.start < len(self.keys) and self.keys[self.start] is None:
            self.start += 1
        return self.entry_from(self.start)

    def entry_from(self, position: int) -> tuple[Value, Value] | None:
        keys = self.keys
        while position < len(keys):
            key = keys[position]
            if key is not None:
                return key, self.entries[key]
            position += 1
        return None

    def _clear(self, key: Value, position: int) -> None:
        self.cleared[_weakly(key)] = position
        self.keys[position] = None
        if type(key) is int and 0 < key < self.array_reach:
            self.array_reach = key

    def _catch_up(self) -> None:
        """Adds the keys at the dict's end, which generated code stores directly."""
        count = len(self.entries) - len(self.live)
        if count:
            self._add(list(islice(reversed(self.entries), count))[::-1])

    def _add(self, added: list[Value]) -> None:
        has_grown = False
        for key in added:
            position = self.cleared.pop(_weakly(key), None) if self.cleared else None
            if position is None:
                has_grown = True
                self.live[key] = len(self.keys)
                self.keys.append(key)
            else:
                self.live[key] = position
                self.keys[position] = key
                self.start = min(self.start, position)
        # Lua allows no walk to outlast a new key, so cleared ones can go now.
        if has_grown and len(self.cleared) > 2 * len(self.live) + MANY_ENTRIES:
            self.keys = [key for key in self.keys if key is not None]
            self.live = {key: position for position, key in enumerate(self.keys)}
            self.cleared = {}
            self.start = 0


def keep_order(table: Table, written: list[Value]) -> None:
    """Makes walks of a new table visit its keys in this order."""
    keys = [key for key, _ in raw_pairs(table)]
    # Of two equal keys, such as 1 and 1.0, this keeps the table's own.
    present = dict(zip(map(_identity, keys), keys, strict=True))
    ordered = [present.pop(each) for each in map(_identity, written) if each in present]
    if any(map(is_not, ordered, keys)):
        set_order(table, ordered)


def set_order(table: Table, keys: list[Value]) -> None:
    """Makes walks start with these keys. They may go on from one that is absent."""
    table.cursor_ = OrderedCursor(own_entries(table), _WrittenOrder(keys))


def has_written_order(table: Table) -> bool:
    """Whether a walk's order may be other than the array's and then the hash's."""
    return table.hash_ is not NO_ENTRIES and type(table.cursor_) is OrderedCursor


def _identity(key: Value) -> object:
    """Equal for equal keys, with no `__eq` consulted and nothing kept alive."""
    return key if isinstance(key, (str, int, float)) else (id(key),)


class Order(Protocol):
    """Walks a table in place of `raw_pairs` and `raw_next`."""

    def pairs(self, table: Table) -> Iterator[tuple[Value, Value]]: ...
    def entry_after(self, table: Table, key: Value) -> tuple[Value, Value] | None: ...


class OrderedCursor(Cursor):
    """The cursor of a table that has an order of its own."""

    __slots__ = ("order",)

    def __init__(self, entries: dict[Value, Value], order: Order) -> None:
        super().__init__(entries, None)
        self.order = order


class _WrittenOrder:
    """Visits a constructor's keys as they were written, and then any others."""

    __slots__ = ("written", "places")

    def __init__(self, written: list[Value]) -> None:
        self.written = [
            key if isinstance(key, (str, int, float)) else ref(key) for key in written
        ]
        self.places = {_identity(key): place for place, key in enumerate(written)}

    def pairs(self, table: Table) -> Iterator[tuple[Value, Value]]:
        key: Value = None
        while entry := self.entry_after(table, key):
            key = entry[0]
            yield entry

    def entry_after(self, table: Table, key: Value) -> tuple[Value, Value] | None:
        place = -1 if key is None else self._place_of(key)
        if place is not None:
            for following in range(place + 1, len(self.written)):
                key = self._key_at(following)
                if (value := raw_get(table, key)) is not None:
                    return key, value
            key = None
        while entry := raw_next(table, key, False):
            key = entry[0]
            if self._place_of(key) is None:
                break
        return entry

    def _key_at(self, place: int) -> Value:
        key = self.written[place]
        return key() if isinstance(key, ref) else key

    def _place_of(self, key: Value) -> int | None:
        place = self.places.get(_identity(key))
        # A new object may have taken a freed key's address.
        return None if place is None or self._key_at(place) is None else place


def _weakly(key: Value) -> object:
    """A stand-in for a cleared key, which must not keep it alive."""
    if type(key) is str:
        return key if len(key) < _LONG_STRING else (len(key), hash(key))
    return key if isinstance(key, (int, float)) else ref(key)
