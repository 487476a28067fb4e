"""What is known about a metatable, and the class that it gives its tables.

A metatable in heavy use earns a class that holds a copy of what `__index` inherits.
Until then its tables are `Dynamic`. Metatables and their ancestors are `Watched`, so
that each change to one reaches the copies.
"""

from __future__ import annotations

from collections.abc import Callable
from types import NoneType
from typing import Final
from weakref import ref

from intopy.runtime.cpython.weak_containers import WeakMembers
from intopy.runtime.lua.core.state import charge, current_state
from intopy.runtime.lua.core.values import NO_ITEMS, Table, Value, is_attribute
from intopy.runtime.lua.metatables.classes import (
    NO_DIRECT_ACCESS,
    Forwarder,
    TableClasses,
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
HEAT_FOR_A_CLASS: Final = 128
_MAX_COPIED_FIELDS: Final = 1024
_MAX_COPIED_ANCESTORS: Final = 32
# A class may copy this many fields, and one more for each slow access to one.
_FIRST_CREDIT: Final = 256
_COST_OF_A_SHAPE: Final = 16
# In bytes, for limits.
_CLASS_SIZE: Final = 1024
_COPY_SIZE: Final = 128
# Each change to a class slows the code that uses it, so busy fields are not copied.
_MAX_CHANGES_OF_A_FIELD: Final = 4
_SHAPING_EVENTS: Final = frozenset(
    {"__index", "__newindex", "__len", "__mode", "__gc", "__lt", "__le"}
)
# With any of these, a table must have its fields before it gets its metatable.
UNUSUAL_EVENTS: Final = ("__newindex", "__mode", "__gc")
# Not `size_`: once hidden it stays so, as the slots behind it are no longer kept true.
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
        "heat",
        "credit",
        "shortfall",
        "events",
        "instances",
        "ordinary_instances",
        "ancestors",
        "copies",
        "inherits_items",
        "has_items",
        "listener",
        "shared_metatable",
        "requests",
        "is_shared",
        "borrower",
        "dependents",
        "changes",
        "untracked",
        "__weakref__",
    )

    def __init__(self, classes: TableClasses, entries: dict[Value, Value]) -> None:
        self.classes = classes
        self.entries = entries
        self.heat = 0
        # How many fields it may copy; and how many more it needs, if it copies none.
        self.credit = _FIRST_CREDIT
        self.shortfall = 0
        # What its classes last heard of each: a table's id, or whether it was there.
        self.events: dict[Value, int] = {}
        # As a metatable: the class of its tables, and those that the class copies.
        self.instances: type[Table] | None = None
        self.ancestors: list[MetatableCache] = []
        # What it has copied, for computed keys and for tables that are watched.
        self.copies: dict[Value, Value] = {}
        # False only if `__index` surely gives nothing for an integer.
        self.inherits_items = True
        # That class again, if a new table may start in it and then get its fields.
        self.ordinary_instances: type[Table] | None = None
        self.listener: Callable[[Value], None] | None = None
        # For objects that each have a metatable `{__index = this table}`: see
        # `setting`. One that a program holds lends its table that class instead.
        self.shared_metatable: Table | None = None
        self.requests = 0
        self.is_shared = False
        self.borrower: ref[Table] | None = None
        # As a link of an `__index` chain: the metatables whose classes rely on it.
        self.dependents: WeakMembers[MetatableCache] | None = None
        self.changes: dict[str, int] = {}
        # Fields whose changes have been found to concern nothing.
        self.untracked: set[Value] = set()
        # Whether it has had an integer key; None until a class needs to know.
        self.has_items: bool | None = None

    def changed(self, key: Value) -> None:
        if self.listener is not None:
            self.listener(key)
        if key == "__eq":
            enable_equality(self.classes.base)
        if key == "__mode" and key in self.entries:
            WeakHooks.mode_set(self)
        if key in _SHAPING_EVENTS:
            handler = self.entries.get(key)
            event = id(handler) if isinstance(handler, Table) else handler is not None
            if event != self.events.get(key):
                self.events[key] = event
                self.reshape_classes()
            elif self.dependents is not None:
                self._update_copies(str(key))
        elif type(key) is int:
            self.note_items()
        elif type(key) is str and is_attribute(key):
            is_heeded = self.dependents is not None and self._update_copies(key)
            has_room = len(self.untracked) < _MAX_COPIED_FIELDS and key[:2] != "__"
            if has_room and not is_heeded and self.listener is None:
                self.untracked.add(key)

    def _update_copies(self, name: str) -> bool:
        """Whether any class may still hold a copy."""
        if len(self.changes) > _MAX_COPIED_FIELDS:
            return False
        count = self.changes[name] = self.changes.get(name, 0) + 1
        if len(self.changes) > _MAX_COPIED_FIELDS:
            self.reshape_classes()
        elif count <= _MAX_CHANGES_OF_A_FIELD:
            for dependent in self.dependents or ():
                dependent.copy_field(name)
        return count < _MAX_CHANGES_OF_A_FIELD

    def note_items(self) -> None:
        was_free, self.has_items = self.has_items is False, True
        if was_free:
            for dependent in self.dependents or ():
                dependent.inherits_items = True

    def reshape_classes(self) -> None:
        dependents, self.dependents = self.dependents, None
        for watch in (self, *(dependents or ())):
            watch.shape_class()
        charge(len(dependents or ()))

    def shape_class(self) -> None:
        table = None if self.borrower is None else self.borrower()
        self.borrower = None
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
        cost = _COST_OF_A_SHAPE + sum(len(each.entries) for each in self.ancestors)
        self.shortfall = max(cost - self.credit, 0) if self.ancestors else 0
        if self.shortfall:
            self.ancestors = []
        else:
            self.credit = max(self.credit - cost, 0)
        is_copied = is_whole and not self.shortfall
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
        self.decide_on_direct_starts()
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

    def decide_on_direct_starts(self) -> None:
        is_ordinary = self.entries.keys().isdisjoint(UNUSUAL_EVENTS)
        is_allowed = is_ordinary and self.classes.allows_direct_starts
        self.ordinary_instances = self.instances if is_allowed else None

    def earn_copies(self) -> None:
        self.credit += 1
        self.shortfall -= 1
        if not self.shortfall:
            self.shape_class()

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
            ancestor = cache_of(parent)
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
                if "__mode" in link.entries:
                    return False
            self.ancestors.append(ancestor)
            if parent.meta_ is None:
                break
        return True

    def _depend_on(self, watch: MetatableCache) -> None:
        if watch.dependents is None:
            watch.dependents = WeakMembers()
        watch.dependents.add(self)
        watch.untracked.clear()

    def class_after(self, heat: int) -> type[Table]:
        """The class for a table with this metatable, which has had some more use."""
        if self.instances is None:
            self.heat += heat
            if self.heat < HEAT_FOR_A_CLASS:
                return self.classes.dynamic
            self.instances = subclass(
                "Instance", self.classes.defaulting, __cache__=ref(self)
            )
            self.shape_class()
        return self.instances


def cache_of(table: Table) -> MetatableCache:
    entries = own_entries(table)
    watch = table.watch_
    if watch is None:
        classes = type(table).__classes__
        watch = table.watch_ = MetatableCache(classes, entries)
        table.size_ = 0
        table.__class__ = classes.watched
        if "__eq" in entries:
            enable_equality(classes.base)
    return watch


def allow_direct_starts(classes: TableClasses, is_allowed: bool) -> None:
    """Sets whether new tables may start in the classes of their metatables."""
    if classes.allows_direct_starts != is_allowed:
        classes.allows_direct_starts = is_allowed
        for base in (classes.defaulting, classes.forwarding):
            for kind in type.__subclasses__(base):
                if cache := vars(kind).get("__cache__", NoneType)():
                    cache.decide_on_direct_starts()
