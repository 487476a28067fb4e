"""What is known about a metatable, and the class that it gives its tables.

A hot metatable gets a Python class that holds a copy of each field that `__index`
inherits, so that reading one is a plain attribute read. Until then its tables are
`Dynamic`. Metatables and their ancestors, the tables along the `__index` chain, are
`Watched`: each change to one calls `MetatableCache.changed`, which updates the copies.

Copying is paid for from a budget that slow reads refill, so a metatable that keeps
changing is seldom copied.
"""

from __future__ import annotations

from collections.abc import Callable
from types import NoneType
from typing import Final
from weakref import ref

from intopy.runtime.cpython.weak_containers import WeakMembers
from intopy.runtime.lua.core.state import charge, current_state
from intopy.runtime.lua.core.values import (
    NO_ITEMS,
    Classes,
    StandIn,
    Table,
    Value,
    is_attribute,
)
from intopy.runtime.lua.metatables.classes import (
    NO_DIRECT_ACCESS,
    Forwarder,
    WeakHooks,
    change_class,
    clear_by_subscript,
    read_weak,
    store_by_subscript,
    store_weak,
    subclass,
)
from intopy.runtime.lua.metatables.table_comparisons import (
    ORDERINGS,
    enable_equality,
    enable_ordering,
)
from intopy.runtime.lua.tables.raw import own_entries

# Making a class costs about as much as this many slow accesses.
HOT_THRESHOLD: Final = 128
_MAX_COPIED_FIELDS: Final = 1024
_MAX_COPIED_ANCESTORS: Final = 32
# A class may copy this many fields, and one more for each slow read of a field.
_FIRST_BUDGET: Final = 256
_COST_OF_A_REBUILD: Final = 16
# In bytes, as charged under a memory limit.
_CLASS_SIZE: Final = 1024
_COPY_SIZE: Final = 128
# Each change to a class slows the code that uses it, so busy fields are not copied.
_MAX_CHANGES_OF_A_FIELD: Final = 4
# A change to one of these makes the class be rebuilt.
_CLASS_EVENTS: Final = frozenset(
    {"__index", "__newindex", "__len", "__mode", "__gc", "__lt", "__le"}
)
# With any of these, a table must have its fields before it gets its metatable.
UNUSUAL_EVENTS: Final = ("__newindex", "__mode", "__gc")
# What a rebuild removes. `size_` stays hidden, since the slot behind it is out of date.
_OVERRIDES: Final = (
    "__setattr__",
    "__delattr__",
    "__getitem__",
    "__setitem__",
    *ORDERINGS,
)


class MetatableCache:
    """What depends on a table that is a metatable, or an ancestor of one."""

    __slots__ = (
        "classes",
        "entries",
        "hotness",
        "budget",
        "deficit",
        "events",
        "instances",
        "ordinary_instances",
        "ancestors",
        "copies",
        "inherits_items",
        "has_items",
        "is_volatile",
        "listener",
        "shared_metatable",
        "requests",
        "is_shared",
        "sharing_table",
        "dependents",
        "changes",
        "untracked",
        "__weakref__",
    )

    def __init__(self, classes: Classes, entries: dict[Value, Value]) -> None:
        self.classes = classes
        self.entries = entries
        self.hotness = 0
        # How many fields it may copy; and how many more it needs, if it copies none.
        self.budget = _FIRST_BUDGET
        self.deficit = 0
        # Each class event when last seen: a table's `id`, or else whether it was set.
        self.events: dict[Value, int] = {}
        # As a metatable: the class of its tables, and the ancestors that it copies.
        self.instances: type[Table] | None = None
        self.ancestors: list[MetatableCache] = []
        # What it has copied, for computed keys and for tables that are watched.
        self.copies: dict[Value, Value] = {}
        # False only if `__index` surely gives nothing for an integer.
        self.inherits_items = True
        # `instances`, if a new table may be allocated in it before it gets its fields.
        self.ordinary_instances: type[Table] | None = None
        self.listener: Callable[[Value], None] | None = None
        # The one `{__index = this table}` that its objects share, and how often one was
        # asked for: see `setting`.
        self.shared_metatable: Table | None = None
        self.requests = 0
        self.is_shared = False
        # As an unshared `{__index = parent}`: its table, while that has the class of
        # the shared one.
        self.sharing_table: ref[Table] | None = None
        # As a link of an `__index` chain: the metatables whose classes rely on it.
        self.dependents: WeakMembers[MetatableCache] | None = None
        # How often each field has changed.
        self.changes: dict[str, int] = {}
        # Fields that no class copies, so that a store to one needs no report.
        self.untracked: set[Value] = set()
        # Whether it has had an integer key; None until a class needs to know.
        self.has_items: bool | None = None
        # Whether it may change unreported, as a `StandIn` does. Nothing copies it then.
        self.is_volatile = False

    def changed(self, key: Value) -> None:
        if self.listener is not None:
            self.listener(key)
        if key == "__eq":
            enable_equality(self.classes.base)
        if key == "__mode" and key in self.entries:
            WeakHooks.mode_set(self)
        if key in _CLASS_EVENTS:
            handler = self.entries.get(key)
            event = id(handler) if isinstance(handler, Table) else handler is not None
            if event != self.events.get(key):
                self.events[key] = event
                self.rebuild_classes()
            elif self.dependents is not None:
                self._update_copies(str(key))
        elif type(key) is int:
            self.note_items()
        elif type(key) is str and is_attribute(key):
            is_tracked = self.dependents is not None and self._update_copies(key)
            has_room = len(self.untracked) < _MAX_COPIED_FIELDS and key[:2] != "__"
            if has_room and not is_tracked and self.listener is None:
                self.untracked.add(key)

    def _update_copies(self, name: str) -> bool:
        """Whether any class may still hold a copy."""
        if len(self.changes) > _MAX_COPIED_FIELDS:
            return False
        count = self.changes[name] = self.changes.get(name, 0) + 1
        if len(self.changes) > _MAX_COPIED_FIELDS:
            self.rebuild_classes()
        elif count <= _MAX_CHANGES_OF_A_FIELD:
            for dependent in self.dependents or ():
                dependent.copy_field(name)
        return count < _MAX_CHANGES_OF_A_FIELD

    def note_items(self) -> None:
        had_none, self.has_items = self.has_items is False, True
        if had_none:
            for dependent in self.dependents or ():
                dependent.inherits_items = True

    def rebuild_classes(self) -> None:
        dependents, self.dependents = self.dependents, None
        for cache in (self, *(dependents or ())):
            cache.rebuild_class()
        charge(len(dependents or ()))

    def rebuild_class(self) -> None:
        table = None if self.sharing_table is None else self.sharing_table()
        self.sharing_table = None
        if (
            table is not None
            and table.meta_ is not None
            and table.meta_.watch_ is self
            and table.watch_ is None
        ):
            change_class(table, self.instances or self.classes.dynamic)
        instances = self.instances
        if instances is None:
            return
        for name in list(vars(instances)):
            if is_attribute(name) or name in _OVERRIDES:
                delattr(instances, name)
        self.copies.clear()
        is_whole = self._find_ancestors()
        cost = _COST_OF_A_REBUILD + sum(len(each.entries) for each in self.ancestors)
        self.deficit = max(cost - self.budget, 0) if self.ancestors else 0
        if self.deficit:
            self.ancestors = []
        else:
            self.budget = max(self.budget - cost, 0)
        is_copied = is_whole and not self.deficit
        if (meter := current_state().meter) is not None:
            meter.owe(_CLASS_SIZE + is_copied * cost * _COPY_SIZE)
        base = self.classes.defaulting if is_copied else self.classes.forwarding
        self.inherits_items = not is_copied or any(
            ancestor.has_items for ancestor in self.ancestors
        )
        if instances.__base__ is not base:
            instances.__bases__ = (base,)
        for ancestor in self.ancestors:
            for key in (*ancestor.entries, *ancestor.changes):
                if type(key) is str and is_attribute(key):
                    self.copy_field(key)
        self.update_direct_allocation()
        if "__mode" in self.entries:
            type.__setattr__(instances, "__getitem__", read_weak)
            type.__setattr__(instances, "__setitem__", store_weak)
        if "__lt" in self.entries or "__le" in self.entries:
            enable_ordering(instances)
        if "__newindex" in self.entries:
            type.__setattr__(instances, "__setattr__", store_by_subscript)
            type.__setattr__(instances, "__delattr__", clear_by_subscript)
        if not self.entries.keys().isdisjoint(("__newindex", "__len", "__mode")):
            type.__setattr__(instances, "size_", NO_DIRECT_ACCESS)

    def update_direct_allocation(self) -> None:
        is_ordinary = self.entries.keys().isdisjoint(UNUSUAL_EVENTS)
        is_allowed = is_ordinary and self.classes.allows_direct_allocation
        self.ordinary_instances = self.instances if is_allowed else None

    def count_slow_read(self) -> None:
        self.budget += 1
        self.deficit -= 1
        if not self.deficit:
            self.rebuild_class()

    def copy_field(self, name: str) -> None:
        assert self.instances is not None
        self.copies.pop(name, None)
        for ancestor in self.ancestors:
            if ancestor.changes.get(name, 0) >= _MAX_CHANGES_OF_A_FIELD:
                return setattr(self.instances, name, Forwarder(name))
            value = ancestor.entries.get(name)
            if value is not None:
                self.copies[name] = value
                is_function = callable(value) and not isinstance(value, Table)
                copy = staticmethod(value) if callable(value) and is_function else value
                return setattr(self.instances, name, copy)
        if name in vars(self.instances):
            delattr(self.instances, name)
        return None

    def _find_ancestors(self) -> bool:
        """Follows `__index` as far as it can be copied; true if that is to its end."""
        self.ancestors = []
        link = self
        while (parent := link.entries.get("__index")) is not None:
            if not isinstance(parent, Table):
                return False
            if (ancestor := cache_of(parent)).is_volatile:
                return False
            size = max(len(ancestor.entries), len(ancestor.changes))
            if size > _MAX_COPIED_FIELDS or len(self.ancestors) > _MAX_COPIED_ANCESTORS:
                return False
            self._depend_on(ancestor)
            if ancestor.has_items is None:
                has_array = parent.array_ is not NO_ITEMS
                ancestor.has_items = has_array or int in map(type, ancestor.entries)
            if parent.meta_ is not None:
                link = cache_of(parent.meta_)
                self._depend_on(link)
                if link.is_volatile or "__mode" in link.entries:
                    return False
            self.ancestors.append(ancestor)
            if parent.meta_ is None:
                break
        return True

    def _depend_on(self, cache: MetatableCache) -> None:
        if cache.dependents is None:
            cache.dependents = WeakMembers()
        cache.dependents.add(self)
        cache.untracked.clear()

    def class_after_use(self, hotness: int) -> type[Table]:
        """Adds to the hotness, and gives the class for a table with this metatable."""
        if self.instances is None:
            self.hotness += hotness
            if self.hotness < HOT_THRESHOLD or self.is_volatile:
                return self.classes.dynamic
            self.instances = subclass(
                "Instance", self.classes.defaulting, __cache__=ref(self)
            )
            self.rebuild_class()
        return self.instances


def cache_of(table: Table) -> MetatableCache:
    entries = own_entries(table)
    # This class is the only `Watcher`.
    cache: MetatableCache | None = table.watch_  # type: ignore[assignment]
    if cache is None:
        classes = type(table).__classes__
        cache = table.watch_ = MetatableCache(classes, entries)
        if isinstance(table, StandIn):
            cache.is_volatile = True
        else:
            table.size_ = 0
            table.__class__ = classes.watched
        if "__eq" in entries:
            enable_equality(classes.base)
    return cache


def allow_direct_allocation(classes: Classes, is_allowed: bool) -> None:
    """Sets whether new tables may be allocated in the classes of their metatables."""
    if classes.allows_direct_allocation != is_allowed:
        classes.allows_direct_allocation = is_allowed
        for base in (classes.defaulting, classes.forwarding):
            for kind in type.__subclasses__(base):
                if cache := vars(kind).get("__cache__", NoneType)():
                    cache.update_direct_allocation()
