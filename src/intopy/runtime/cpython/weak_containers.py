"""Weak containers that run no Python code when an entry goes.

Python ignores what such code raises, so `weakref`'s own would swallow a Ctrl-C.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Generic, TypeVar
from weakref import ReferenceType, ref

Key = TypeVar("Key")
Item = TypeVar("Item")


class WeakValues(Generic[Key, Item]):
    __slots__ = ("_references",)

    def __init__(self) -> None:
        self._references: dict[Key, ReferenceType[Item]] = {}

    def __len__(self) -> int:
        return len(self._references)

    def __contains__(self, key: object) -> bool:
        return key in self._references

    def __setitem__(self, key: Key, item: Item) -> None:
        self._references[key] = ref(item, partial(self._references.pop, key))

    def get(self, key: Key) -> Item | None:
        reference = self._references.get(key)
        return None if reference is None else reference()

    def setdefault(self, key: Key, item: Item) -> Item:
        known = self.get(key)
        if known is None:
            known = self[key] = item
        return known

    def values(self) -> list[Item]:
        items = [reference() for reference in [*self._references.values()]]
        return [item for item in items if item is not None]


class WeakMembers(WeakValues[int, Item]):
    """A set, by identity."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Item]:
        return iter(self.values())

    def add(self, item: Item) -> None:
        self._references[id(item)] = ref(item, partial(self._references.pop, id(item)))

    def discard(self, item: Item) -> None:
        self._references.pop(id(item), None)


class ByIdentity(Generic[Key, Item]):
    """Keeps an item for as long as its key lives."""

    __slots__ = ("_entries",)

    def __init__(self) -> None:
        self._entries: dict[int, tuple[ReferenceType[Key], Item]] = {}

    def __setitem__(self, key: Key, item: Item) -> None:
        self._entries[id(key)] = ref(key, partial(self._entries.pop, id(key))), item

    def get(self, key: Key) -> Item | None:
        entry = self._entries.get(id(key))
        return None if entry is None else entry[1]
