"""Weak containers that run no Python code when an entry goes.

Python ignores what such code raises, so `weakref`'s own would swallow a Ctrl-C.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from types import MethodType
from typing import Generic, TypeVar
from weakref import ReferenceType, ref

Key = TypeVar("Key")
Item = TypeVar("Item")


def put_weakly(values: WeakValues[Key, Item], key: Key, item: Item) -> None:
    # A method is far quicker to make than a `partial`.
    values.references[key] = ref(item, MethodType(values.pop, key))


class WeakValues(Generic[Key, Item]):
    __slots__ = ("references", "pop")

    def __init__(self) -> None:
        # Hot paths read this directly, to save a call.
        self.references: dict[Key, ReferenceType[Item]] = {}
        self.pop = self.references.pop

    def __len__(self) -> int:
        return len(self.references)

    def __contains__(self, key: object) -> bool:
        return key in self.references

    __setitem__ = put_weakly

    def get(self, key: Key) -> Item | None:
        reference = self.references.get(key)
        return None if reference is None else reference()

    def setdefault(self, key: Key, item: Item) -> Item:
        known = self.get(key)
        if known is None:
            known = self[key] = item
        return known

    def discard_key(self, key: Key) -> None:
        self.references.pop(key, None)

    def items(self) -> list[tuple[Key, Item]]:
        pairs = [
            (key, reference()) for key, reference in self.references.copy().items()
        ]
        return [(key, item) for key, item in pairs if item is not None]

    def values(self) -> list[Item]:
        items = [reference() for reference in [*self.references.values()]]
        return [item for item in items if item is not None]


class WeakMembers(WeakValues[int, Item]):
    """A set, by identity."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Item]:
        return iter(self.values())

    def add(self, item: Item) -> None:
        self.references[id(item)] = ref(item, MethodType(self.pop, id(item)))

    def discard(self, item: Item) -> None:
        self.references.pop(id(item), None)


class ByIdentity(Generic[Key, Item]):
    """Keeps an item for as long as its key lives. Hashing a code object is slow."""

    __slots__ = ("by_id", "_references")

    def __init__(self) -> None:
        # Hot paths read this directly, to save a call.
        self.by_id: dict[int, Item] = {}
        self._references: dict[int, tuple[object, object]] = {}

    def __setitem__(self, key: Key, item: Item) -> None:
        identity = id(key)
        self._references[identity] = (
            ref(key, partial(self.by_id.pop, identity)),
            ref(key, partial(self._references.pop, identity)),
        )
        self.by_id[identity] = item

    def get(self, key: Key) -> Item | None:
        return self.by_id.get(id(key))
