"""`next` and `pairs` on a stand-in, whose object may change without notice."""

from __future__ import annotations

from collections.abc import Iterator

from intopy.runtime.lua.core.errors import fault
from intopy.runtime.lua.core.values import Table, Value, exact_integer
from intopy.runtime.lua.ported.contents.base import Contents
from intopy.runtime.lua.tables.raw import raw_get
from intopy.runtime.lua.tables.traversal import raw_next
from intopy.runtime.typed_lua.public_errors import PortError


def _invalid_key(contents: Contents) -> Exception:
    if contents.is_adopted:  # A walk may have cleared the key before that.
        return PortError(f"a table became a {contents.name()} in a loop over it")
    return fault("invalid key to 'next'")


class SequenceOrder:
    __slots__ = ("_contents", "furthest")

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self.furthest = 0

    def keys_so_far(self) -> list[Value]:
        """In order, those that a walk may be about to go on from."""
        return [*range(1, self.furthest + 1)]

    def pairs(self, table: Table) -> Iterator[tuple[Value, Value]]:
        key: Value = None
        # The table may become an ordinary one midway, so each step goes through it.
        while entry := raw_next(table, key):
            key = entry[0]
            yield entry

    def entry_after(self, table: Table, key: Value) -> tuple[Value, Value] | None:
        index = 0 if key is None else exact_integer(key) if type(key) is float else key
        if type(index) is not int or (index < 1 and key is not None):
            raise _invalid_key(self._contents)
        while (index := index + 1) <= len(self._contents.original):
            if (value := self._contents.read(index)) is not None:
                self.furthest = max(self.furthest, index)
                return index, value
        return None


class KeyOrder:
    """Lists the keys at a walk's second step, as many walks only test for a first."""

    __slots__ = ("_contents", "keys", "_positions", "_start", "_first")

    def __init__(self, contents: Contents, keys: list[Value]) -> None:
        self._contents = contents
        # Keys that have been cleared stay, since a walk may go on from one.
        self.keys = keys
        self._positions = {key: at for at, key in enumerate(keys)} if keys else {}
        # Every key before this was absent when it was last looked for.
        self._start = 0
        # The earliest key that was given out before there was a list.
        self._first: Value = None

    def keys_so_far(self) -> list[Value]:
        if self.keys or self._first is not None:
            self._add_new_keys()
        is_lost = self._first is not None and self._first not in self._positions
        return [self._first, *self.keys] if is_lost else self.keys

    def pairs(self, table: Table) -> Iterator[tuple[Value, Value]]:
        self._restart()
        if self.keys:
            self._add_new_keys()
        for key in (
            self.keys[self._start :] if self.keys else [*self._contents.walk()]
        ):
            if (value := raw_get(table, key)) is not None:
                yield key, value

    def entry_after(self, table: Table, key: Value) -> tuple[Value, Value] | None:
        contents = self._contents
        if key is None:
            self._restart()
            if not self.keys:
                key = next(contents.walk(), None)
                self._first = key if self._first is None else self._first
                return None if key is None else (key, contents.read(key))
            return self._entry_from(self._start, True)
        if not self.keys:
            # Only first keys have been given out, so an absent one was the first too.
            self._add_new_keys()
            return self._entry_from(self._positions.get(key, -1) + 1)
        if key not in self._positions:
            self._add_new_keys()
        if key not in self._positions:
            raise _invalid_key(self._contents)
        return self._entry_from(self._positions[key] + 1)

    def _restart(self) -> None:
        """Lua allows no walk to outlast a new key, so the list can go after one."""
        if self.keys and self._contents.count() > len(self.keys) - self._start:
            self.keys, self._positions, self._start = [], {}, 0

    def _entry_from(
        self, position: int, is_first: bool = False
    ) -> tuple[Value, Value] | None:
        keys = self.keys
        while position < len(keys) or self._add_new_keys():
            if (value := self._contents.read(keys[position])) is not None:
                return keys[position], value
            position += 1
            if is_first:
                self._start = position
        return None

    def _add_new_keys(self) -> bool:
        keys, positions, length = self.keys, self._positions, len(self.keys)
        for key in self._contents.walk():
            if positions.get(key, -1) < self._start:
                positions[key] = len(keys)
                keys.append(key)
        return len(keys) > length


class PartialOrder(KeyOrder):
    """For a class that had other members in Lua, such as its class library's."""

    __slots__ = ()

    def _restart(self) -> None:
        raise PortError(f"Lua can't list the members of {self._contents.name()}")

    def entry_after(self, table: Table, key: Value) -> tuple[Value, Value] | None:
        return super().entry_after(table, None)
