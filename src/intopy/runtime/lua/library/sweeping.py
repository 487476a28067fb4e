"""One cycle of collection, which Python's own collector decides.

Between cycles a weak table is an ordinary one. For a cycle, its weak references are
taken out, and those whose objects live through `gc.collect` are put back in order.

Python clears a weak reference even if its object is then resurrected. Lua does that
for values, but keeps keys. So values get weak references, while each key is given a
tag that lives exactly as long as it does. The tag also carries the key's values, which
makes the table an ephemeron.
"""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Final, TypeAlias, TypeVar
from weakref import ReferenceType, WeakSet, getweakrefcount, ref

from intopy.runtime.lua.library.streams import File
from intopy.runtime.lua.metatable_cache import MetatableCache, end_lost_loan
from intopy.runtime.lua.state import metamethod
from intopy.runtime.lua.tables import own_entries, replace_array, set_slot
from intopy.runtime.lua.threads import Thread
from intopy.runtime.lua.traversal import Cursor
from intopy.runtime.lua.values import Boolean, Table, Userdata, Value
from intopy.runtime.pausing import collector_paused

Referent = TypeVar("Referent")
Finalizable: TypeAlias = Table | Userdata
# A strong reference, a weak one, or a number in a tuple: for a key its address, and
# for a value its place in the key's tag.
_Token: TypeAlias = Value | ReferenceType[Value] | tuple[int]

_UNCOLLECTABLE: Final = frozenset({type(None), Boolean, int, float, str})


def _early_ref(value: Referent) -> ReferenceType[Referent]:
    """Cleared before `_Limbo` resurrects anything. From 3.15 that takes a callback."""
    return ref(value, id)


class _Tag:
    """Borrows a slot of an object for the length of a cycle."""

    __slots__ = ("owner", "slot", "displaced", "values", "items", "entries")

    def __init__(self, owner: Value, slot: str) -> None:
        self.owner = owner
        self.slot = slot
        self.displaced: object = getattr(owner, slot, None)
        self.values: list[Value] = []
        # What was taken out of the owner, if that is a weak table.
        self.items: list[tuple[int, ReferenceType[Value]]] | None = None
        self.entries: list[tuple[_Token, _Token]] | None = None
        set_slot(owner, slot, self)


class _Limbo:
    """Garbage that holds the finalizable objects, and resurrects them all."""

    __slots__ = ("objects", "rescued", "itself")

    def __init__(self, objects: list[Finalizable], rescued: list[Finalizable]) -> None:
        self.objects = objects
        self.rescued = rescued
        self.itself = self

    def __del__(self) -> None:
        self.rescued += self.objects


class Heap:
    """The objects of one state that a collection treats specially."""

    def __init__(self) -> None:
        self.weak_tables: WeakSet[Table] = WeakSet()
        # Metatables that gained `__mode` when some tables already had them.
        self.newly_weak: WeakSet[MetatableCache] = WeakSet()
        # By address, in the order that they were marked.
        self.finalizable: dict[int, Finalizable] = {}
        # Unreachable, and to be finalized from the last to the first.
        self.doomed: list[Finalizable] = []

    def has_work(self) -> bool:
        return bool(self.finalizable or self.weak_tables or self.newly_weak)


class Sweep:
    def __init__(self, heap: Heap) -> None:
        self.heap = heap
        # How many entries it looked at, and how many things it found dead.
        self.entries = 0
        self.freed = 0
        self._tags: dict[int, _Tag] = {}
        # Python would clear these if only a resurrected table held them.
        self._references: list[ReferenceType[Value]] = []
        # Keeps what was taken out until `gc.collect`, so that all of it dies at once.
        self._taken: list[object] = []

    def run(self) -> None:
        heap = self.heap
        if heap.newly_weak:
            self._find_newly_weak_tables()
        marked = [_early_ref(value) for value in heap.finalizable.values()]
        rescued: list[Finalizable] = []
        # Tags are many, and would set off Python's collector again and again.
        with collector_paused():
            try:
                self._detach_all()
                self._taken += self._taken, _Limbo(
                    [*heap.finalizable.values()], rescued
                )
                heap.finalizable = {}
                self._tags, self._taken = {}, []
                collect_cycles(
                    lambda: [*_doomed(marked, rescued), *(File.dropped or ())]
                )
            finally:
                self._restore_all()
                self._sort_out(marked, rescued)

    def _find_newly_weak_tables(self) -> None:
        watches, self.heap.newly_weak = self.heap.newly_weak, WeakSet()
        for value in gc.get_objects():
            if issubclass(type(value), Table):
                # A table that is being made has no slots yet.
                metatable = getattr(value, "meta_", None)
                watch = getattr(metatable, "watch_", None)
                if watch is not None and watch in watches:
                    self.heap.weak_tables.add(value)

    def _detach_all(self) -> None:
        tables = list(self.heap.weak_tables)
        for table in tables:
            self._tag(table)
        for table in tables:
            mode = metamethod(table, "__mode")
            mode = mode if type(mode) is str else ""
            self._detach(table, "k" in mode, "v" in mode)

    def _detach(self, table: Table, weak_keys: bool, weak_values: bool) -> None:
        tag, items, entries = self._tags[id(table)], table.array_, own_entries(table)
        self.entries += len(items) + len(entries)
        tag.items = []
        if weak_values:
            for index, item in enumerate(items):
                if type(item) not in _UNCOLLECTABLE:
                    tag.items.append((index, self._weakly(item)))
                    items[index] = None
        if not (weak_keys or weak_values):
            return
        tag.entries = [
            self._tokens(key, value, weak_keys, weak_values)
            for key, value in entries.items()
        ]
        if isinstance(tag.displaced, Cursor):
            # It remembers the place of each key, should the key come back.
            for key in list(entries):
                tag.displaced.forget(key)
                del entries[key]
        entries.clear()

    def _tokens(
        self, key: Value, value: Value, weak_keys: bool, weak_values: bool
    ) -> tuple[_Token, _Token]:
        is_collectable = type(value) not in _UNCOLLECTABLE
        held = self._weakly(value) if weak_values and is_collectable else value
        if not weak_keys or type(key) in _UNCOLLECTABLE:
            return key, held
        tag = self._tag(key)
        if tag is None:
            return self._weakly(key), held
        if weak_values or not is_collectable:
            return (id(key),), held
        tag.values.append(value)
        return (id(key),), (len(tag.values) - 1,)

    def _weakly(self, value: Value) -> ReferenceType[Value]:
        self._taken.append(value)
        self._references.append(_early_ref(value))
        return self._references[-1]

    def _tag(self, value: Value) -> _Tag | None:
        """A function that Python provides may have no slot to lend."""
        tag = self._tags.get(id(value))
        if tag is not None:
            return tag
        if isinstance(value, Table):
            slot = "cursor_"
        elif isinstance(value, Userdata):
            slot = "metatable"
        elif isinstance(value, Thread):
            slot = "tag_"
        elif isinstance(value, FunctionType):
            slot = "__doc__"
        else:
            return None
        tag = self._tags[id(value)] = _Tag(value, slot)
        return tag

    def _restore_all(self) -> None:
        self._tags = {
            id(tag.owner): tag for tag in gc.get_objects() if type(tag) is _Tag
        }
        for tag in self._tags.values():
            set_slot(tag.owner, tag.slot, tag.displaced)
        for tag in self._tags.values():
            if tag.items is not None and isinstance(tag.owner, Table):
                self.heap.weak_tables.add(tag.owner)
                self._restore_items(tag.owner, tag.items)
                self._restore_entries(tag.owner, tag.entries or [])
        self._tags, self._references = {}, []

    def _restore_items(
        self, table: Table, items: list[tuple[int, ReferenceType[Value]]]
    ) -> None:
        for index, reference in items:
            item = table.array_[index] = reference()
            self.freed += item is None
        if items:
            replace_array(table, table.array_)

    def _restore_entries(
        self, table: Table, entries: list[tuple[_Token, _Token]]
    ) -> None:
        lost: list[Value] = []
        for key, value in entries:
            if isinstance(key, tuple):
                tag = self._tags.get(key[0])
                key = None if tag is None else tag.owner
                if tag is not None and isinstance(value, tuple):
                    value = tag.values[value[0]]
            elif isinstance(key, ReferenceType):
                key = key()
            if isinstance(value, ReferenceType):
                value = value()
            if key is None or value is None or isinstance(value, tuple):
                lost.append(key)
            else:
                table.hash_[key] = value
        self.freed += len(lost)
        if table.watch_ is not None:
            for key in lost:
                table.watch_.changed(key)

    def _sort_out(
        self, marked: list[ReferenceType[Finalizable]], rescued: list[Finalizable]
    ) -> None:
        """Tells the finalizable objects that are still in use from the others."""
        self.heap.doomed += _doomed(marked, rescued)
        for reference in marked:
            if (value := reference()) is not None:
                self.heap.finalizable[id(value)] = value
        self.freed += len(self.heap.doomed)
        if self.heap.doomed:
            _repair_watches()


def _doomed(
    marked: list[ReferenceType[Finalizable]], rescued: list[Finalizable]
) -> list[Finalizable]:
    return [rescued[at] for at, reference in enumerate(marked) if reference() is None]


def collect_cycles(resurrected: Callable[[], Sequence[object]] = tuple) -> None:
    """A full collection by Python."""
    if f"{__package__}.fibers" in sys.modules:
        from intopy.runtime.lua.library import reclaiming

        reclaiming.collect(resurrected)
    else:
        gc.collect()


def _repair_watches() -> None:
    """A resurrected metatable is no longer in its ancestors' weak sets."""
    for each in gc.get_objects():
        if (
            type(each) is MetatableCache
            and each.ancestors
            and not getweakrefcount(each)
        ):
            each.shape_class()
        elif issubclass(type(each), Table):
            end_lost_loan(each)
