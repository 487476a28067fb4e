"""The Python class of each table, which makes attributes follow Lua's rules.

A table's own fields are instance attributes, and its class supplies the rest: None for
a table with no metatable, or a copy of what it inherits through `__index`. A metatable
earns such a class once it is in heavy use. Until then its tables are `Dynamic`, and
look everything up. Metatables and their ancestors are `Watched`, to keep copies true.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import cycle
from operator import not_
from types import FunctionType
from typing import ClassVar, Final
from weakref import WeakSet, ref

from intopy.runtime.lua.calls import first
from intopy.runtime.lua.indexing import inherited, inherited_from_tables
from intopy.runtime.lua.refusals import UNSURE, Unsure, refuse_in_attempt
from intopy.runtime.lua.table_comparisons import (
    ORDERINGS,
    enable_equality,
    enable_ordering,
)
from intopy.runtime.lua.tables import (
    declared_fields,
    own_entries,
    replace_array,
    set_slot,
)
from intopy.runtime.lua.values import (
    NO_ITEMS,
    TYPE_NAMES,
    Table,
    Value,
    is_attribute,
)

# Making a class costs about as much as this many slow accesses.
HEAT_FOR_A_CLASS: Final = 128
_MAX_COPIED_FIELDS: Final = 1024
_MAX_COPIED_ANCESTORS: Final = 32
# A class may copy this many fields, and one more for each slow access to one.
_FIRST_CREDIT: Final = 256
_COST_OF_A_SHAPE: Final = 16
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
_MAX_SHAPES: Final = 4096
_shapes: Final[dict[tuple[str, ...], type[Table]]] = {}
_SLOTS: Final = frozenset({*Table.__slots__, "__class__"})


class Forwarder:
    """Stands in a class for a field that must be looked up each time."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, table: Table | None, owner: type) -> Value:
        if table is None or table.meta_ is None:
            return None
        watch = table.meta_.watch_
        assert watch is not None
        if watch.instances is None or owner is Dynamic:
            _warm(table)
        elif watch.shortfall:
            watch.earn_copies()
        elif (copy := watch.copies.get(self.name)) is not None:
            return copy
        handler = watch.entries.get("__index")
        if type(handler) is FunctionType:
            refuse_in_attempt()
            return first(handler(table, self.name))
        found = inherited_from_tables(table, self.name)
        if found is not UNSURE:
            return found  # type: ignore[return-value]  # isinstance costs more
        refuse_in_attempt()
        return inherited(table, self.name)


class Defaulting(Table):
    """Has None for every field name that loaded code mentions."""

    __slots__ = ()


class Forwarding(Table):
    """Has a `Forwarder` for each of those names."""

    __slots__ = ()


class Plain(Defaulting):
    __slots__ = ()


def _store_by_subscript(table: Table, name: str, value: Value | Unsure) -> None:
    if name in _SLOTS:
        set_slot(table, name, value)
        if name == "array_" and type(table) is Watched and table.watch_ is not None:
            table.watch_.note_items()
    elif value is UNSURE:
        pass
    elif name in (entries := table.hash_) and (
        type(table) is not Dynamic
        if (watch := table.watch_) is None
        else name in watch.unheeded
    ):
        entries[name] = value  # type: ignore[assignment]  # isinstance costs more
    # Constructors often store `self.__index = self` again each time.
    elif entries.get(name) is not value:
        table[name] = value  # type: ignore[assignment]  # as above


def clear_by_subscript(table: Table, name: str) -> None:
    """Optimised code clears a field with `t.name = UNSURE` and then `del t.name`."""
    table[name] = None


class WeakHooks:
    """How the collector, which fills these in, learns of the use of weak tables."""

    READ_SAMPLE: Final = 1024
    STORE_SAMPLE: Final = 64

    # Before the first, and the second, of two reads in a row out of each sample.
    read: ClassVar[Callable[[Table, Value, bool], None]] = lambda *_: None
    # Before one store of each sample.
    stored: ClassVar[Callable[[], None]] = lambda: None
    # When `__mode` is set in a table that is already a metatable.
    mode_set: ClassVar[Callable[[Watch], None]] = lambda _: None


_weak_reads: Final = cycle([0] * (WeakHooks.READ_SAMPLE - 2) + [1, 2])
_weak_stores: Final = cycle([False] * (WeakHooks.STORE_SAMPLE - 1) + [True])


def _read_weak(table: Table, key: Value) -> Value:
    if turn := next(_weak_reads):
        WeakHooks.read(table, key, turn == 2)
    return Table.__getitem__(table, key)


def _store_weak(table: Table, key: Value, value: Value) -> None:
    if next(_weak_stores):
        WeakHooks.stored()
    Table.__setitem__(table, key, value)


# Hides `size_`, so that generated code leaves the array to the subscripts. It reads
# as False, which is as good as 0 and needs no Python frame.
_NO_DIRECT_ACCESS: Final = property(
    not_, lambda table, _: vars(Table)["size_"].__set__(table, 0)
)


class Watched(Forwarding):
    __slots__ = ()
    size_ = _NO_DIRECT_ACCESS
    __setattr__ = _store_by_subscript
    __delattr__ = clear_by_subscript

    def __setitem__(self, key: Value, value: Value) -> None:
        is_weak = self.meta_ is not None and "__mode" in self.meta_.hash_
        (_store_weak if is_weak else Table.__setitem__)(self, key, value)


class Dynamic(Forwarding):
    __slots__ = ()
    size_ = _NO_DIRECT_ACCESS
    __setattr__ = _store_by_subscript
    __delattr__ = clear_by_subscript

    def __getitem__(self, key: Value) -> Value:
        _warm(self)
        return Table.__getitem__(self, key)

    def __setitem__(self, key: Value, value: Value) -> None:
        _warm(self)
        Table.__setitem__(self, key, value)


class Watch:
    """What depends on a table that is a metatable, or an ancestor of one."""

    __slots__ = (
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
        "unheeded",
        "__weakref__",
    )

    def __init__(self, entries: dict[Value, Value]) -> None:
        self.entries = entries
        self.heat = 0
        # How many fields it may copy; and how many more it needs, if it copies none.
        self.credit = _FIRST_CREDIT
        self.shortfall = 0
        # What its classes last heard of each: a table's id, or whether it was there.
        self.events: dict[Value, int] = {}
        # As a metatable: the class of its tables, and those that the class copies.
        self.instances: type[Table] | None = None
        self.ancestors: list[Watch] = []
        # What it has copied, for computed keys and for tables that are watched.
        self.copies: dict[Value, Value] = {}
        # False only if `__index` surely gives nothing for an integer.
        self.inherits_items = True
        # That class again, if a new table may start in it and then get its fields.
        self.ordinary_instances: type[Table] | None = None
        self.listener: Callable[[Value], None] | None = None
        # For objects that each have a metatable `{__index = this table}`: see
        # `metatables`. One that a program holds lends its table that class instead.
        self.shared_metatable: Table | None = None
        self.requests = 0
        self.is_shared = False
        self.borrower: ref[Table] | None = None
        # As a link of an `__index` chain: the metatables whose classes rely on it.
        self.dependents: WeakSet[Watch] | None = None
        self.changes: dict[str, int] = {}
        # Fields whose changes have been found to concern nothing.
        self.unheeded: set[Value] = set()
        # Whether it has had an integer key; None until a class needs to know.
        self.has_items: bool | None = None

    def changed(self, key: Value) -> None:
        if self.listener is not None:
            self.listener(key)
        if key == "__eq":
            enable_equality()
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
            has_room = len(self.unheeded) < _MAX_COPIED_FIELDS and key[:2] != "__"
            if has_room and not is_heeded and self.listener is None:
                self.unheeded.add(key)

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

    def shape_class(self) -> None:
        table = None if self.borrower is None else self.borrower()
        self.borrower = None
        if (
            table is not None
            and table.meta_ is not None
            and table.meta_.watch_ is self
            and table.watch_ is None
        ):
            _change_class(table, self.instances or Dynamic)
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
        base = Defaulting if is_whole and not self.shortfall else Forwarding
        self.inherits_items = base is Forwarding or any(
            ancestor.has_items for ancestor in self.ancestors
        )
        if instances.__base__ is not base:
            instances.__bases__ = (base,)
        for ancestor in self.ancestors:
            for key in (*ancestor.entries, *ancestor.changes):
                if type(key) is str and is_attribute(key):
                    self.copy_field(key)
        is_ordinary = self.entries.keys().isdisjoint(UNUSUAL_EVENTS)
        self.ordinary_instances = instances if is_ordinary else None
        if "__mode" in self.entries:
            type.__setattr__(instances, "__getitem__", _read_weak)
            type.__setattr__(instances, "__setitem__", _store_weak)
        if "__lt" in self.entries or "__le" in self.entries:
            enable_ordering(instances)
        if "__newindex" in self.entries:
            type.__setattr__(instances, "__setattr__", _store_by_subscript)
            type.__setattr__(instances, "__delattr__", clear_by_subscript)
        if not self.entries.keys().isdisjoint(("__newindex", "__len", "__mode")):
            type.__setattr__(instances, "size_", _NO_DIRECT_ACCESS)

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
            ancestor = watch_of(parent)
            size = max(len(ancestor.entries), len(ancestor.changes))
            if size > _MAX_COPIED_FIELDS or len(self.ancestors) > _MAX_COPIED_ANCESTORS:
                return False
            self._depend_on(ancestor)
            if ancestor.has_items is None:
                has_array = parent.array_ is not NO_ITEMS
                ancestor.has_items = has_array or int in map(type, ancestor.entries)
            if parent.meta_ is not None:
                link = watch_of(parent.meta_)
                self._depend_on(link)
                if "__mode" in link.entries:
                    return False
            self.ancestors.append(ancestor)
            if parent.meta_ is None:
                break
        return True

    def _depend_on(self, watch: Watch) -> None:
        if watch.dependents is None:
            watch.dependents = WeakSet()
        watch.dependents.add(self)
        watch.unheeded.clear()

    def class_after(self, heat: int) -> type[Table]:
        """The class for a table with this metatable, which has had some more use."""
        if self.instances is None:
            self.heat += heat
            if self.heat < HEAT_FOR_A_CLASS:
                return Dynamic
            self.instances = type("Instance", (Defaulting,), {"__slots__": ()})
            self.shape_class()
        return self.instances


def watch_of(table: Table) -> Watch:
    entries = own_entries(table)
    watch = table.watch_
    if watch is None:
        watch = table.watch_ = Watch(entries)
        table.size_ = 0
        table.__class__ = Watched
        if "__eq" in entries:
            enable_equality()
    return watch


def _warm(table: Table) -> None:
    assert table.meta_ is not None
    instances = watch_of(table.meta_).class_after(1)
    if instances is not Dynamic and table.watch_ is None:
        _change_class(table, instances)


def end_lost_loan(table: Table) -> None:
    """A metatable forgets that a resurrected table has a borrowed class."""
    # A table that is being made has no slots yet.
    watch = getattr(getattr(table, "meta_", None), "watch_", None)
    is_lost = watch is not None and watch.borrower and watch.borrower() is None
    if watch is not None and is_lost and table.watch_ is None:
        _change_class(table, watch.instances or Dynamic)


def _change_class(table: Table, instances: type[Table]) -> None:
    table.__class__ = instances
    if table.array_ is not NO_ITEMS:
        replace_array(table, table.array_)


def shape_of(*names: str) -> type[Table]:
    """The class for records that start out with these fields."""
    if names not in _shapes:
        if len(_shapes) == _MAX_SHAPES:
            return Plain
        _shapes[names] = type("Record", (Defaulting,), {"__slots__": ()})
        TYPE_NAMES[_shapes[names]] = "table"
    return _shapes[names]


def declare_fields(names: Iterable[str]) -> None:
    """Makes names readable as attributes of every table, present or not."""
    for name in names:
        if name not in declared_fields and is_attribute(name):
            setattr(Defaulting, name, None)
            setattr(Forwarding, name, Forwarder(name))
            declared_fields.add(name)


enable_ordering(Dynamic)
TYPE_NAMES.update(dict.fromkeys((Plain, Watched, Dynamic), "table"))
# CPython reserves room in each instance for keys that its class may yet share, and
# stops after thirty instances. Plain tables have nothing in common.
for _ in range(32):
    Plain()
