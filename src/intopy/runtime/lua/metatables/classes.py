"""The Python classes of a state's tables, which make attributes follow Lua's rules.

A table's own fields are instance attributes, and its class supplies the rest. Lua code
changes those classes as it runs, so each state has a set of its own: a `TableClasses`.
The classes defined here hold only what never changes, and have no instances.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import cycle
from operator import not_
from types import FunctionType
from typing import ClassVar, Final

from intopy.runtime.lua.core.state import DEFAULT_STATE
from intopy.runtime.lua.core.values import (
    NO_ENTRIES,
    NO_ITEMS,
    Table,
    Value,
    Watcher,
    is_attribute,
)
from intopy.runtime.lua.metatables.table_comparisons import enable_ordering
from intopy.runtime.lua.operations.calls import first
from intopy.runtime.lua.operations.deoptimisation import (
    POISON,
    Poison,
    deoptimise_if_speculating,
)
from intopy.runtime.lua.operations.indexing import (
    inherited,
    inherited_from_tables,
    set_item,
)
from intopy.runtime.lua.operations.nil_stores import store_nil
from intopy.runtime.lua.tables.raw import replace_array, set_slot

_MAX_RECORD_CLASSES: Final = 4096
_EAGER_CLASSES: Final = 256
_SLOTS: Final = frozenset({*Table.__slots__, "__class__"})
# How many chunks may add their field names to the classes as they load. From 3.13,
# CPython stops specialising for a class that has changed 1,000 times. But there
# `__getattr__` slows no other read, so it can serve the names of all later chunks.
_EAGER_DECLARATIONS: Final = 200 if sys.version_info >= (3, 13) else sys.maxsize
# How many reads `__getattr__` serves before their names are added after all. This grows
# each time, so that no state lives long enough to make 1,000 changes.
_FIRST_MISS_LIMIT: Final = 1024


class Forwarder:
    """A descriptor that follows `__index` on each read of an absent field."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, table: Table | None, owner: type) -> Value:
        if table is None or table.meta_ is None:
            return None
        cache = table.meta_.watch_
        assert cache is not None
        if cache.instances is None or owner is cache.classes.dynamic:
            _count_slow_access(table)
        elif cache.deficit:
            cache.count_slow_read()
        elif (copy := cache.copies.get(self.name)) is not None:
            return copy
        handler = cache.entries.get("__index")
        if type(handler) is FunctionType:
            deoptimise_if_speculating()
            return first(handler(table, self.name))
        found = inherited_from_tables(table, self.name)
        if found is not POISON:
            return found  # type: ignore[return-value]  # isinstance costs more
        deoptimise_if_speculating()
        return inherited(table, self.name)


class Defaulting(Table):
    """Has None for every field name that loaded code mentions."""

    __slots__ = ()


class Forwarding(Table):
    """Has a `Forwarder` for every field name that loaded code mentions."""

    __slots__ = ()


def store_by_subscript(table: Table, name: str, value: Value | Poison) -> None:
    if name in _SLOTS:
        set_slot(table, name, value)
        if name == "array_" and isinstance(table, Watched) and table.watch_ is not None:
            table.watch_.note_items()
    elif value is POISON:
        pass
    elif name in (entries := table.hash_) and (
        (cache := table.watch_) is None or name in cache.untracked
    ):
        entries[name] = value  # type: ignore[assignment]  # isinstance costs more
    # Constructors often store `self.__index = self` again each time.
    elif entries.get(name) is not value:
        table[name] = value  # type: ignore[assignment]  # as above


def clear_by_subscript(table: Table, name: str) -> None:
    """Optimised code clears a field with `t.name = POISON` and then `del t.name`."""
    table[name] = None


class WeakHooks:
    """Callbacks that tell the collector of a sample of the accesses to weak tables."""

    READ_SAMPLE: Final = 1024
    STORE_SAMPLE: Final = 64

    # Called before two consecutive reads in each sample, with True for the second.
    read: ClassVar[Callable[[Table, Value, bool], None]] = lambda *_: None
    # Called before one store in each sample.
    stored: ClassVar[Callable[[], None]] = lambda: None
    # Called when `__mode` is set in a table that is already a metatable.
    mode_set: ClassVar[Callable[[Watcher], None]] = lambda _: None


_WEAK_READS: Final = (0,) * (WeakHooks.READ_SAMPLE - 2) + (1, 2)
_WEAK_STORES: Final = (False,) * (WeakHooks.STORE_SAMPLE - 1) + (True,)


def read_weak(table: Table, key: Value) -> Value:
    if which := next(type(table).__classes__.weak_reads):
        WeakHooks.read(table, key, which == 2)
    return Table.__getitem__(table, key)


def store_weak(table: Table, key: Value, value: Value) -> None:
    if next(type(table).__classes__.weak_stores):
        WeakHooks.stored()
    set_item(table, key, value)


# Hides `size_`, so that generated code leaves the array to the subscripts. It reads
# as False, which is as good as 0 and needs no Python frame.
NO_DIRECT_ACCESS: Final = property(
    not_, lambda table, _: vars(Table)["size_"].__set__(table, 0)
)


class Watched(Table):
    """A metatable or a link of an `__index` chain, which reports each change."""

    __slots__ = ()
    size_ = NO_DIRECT_ACCESS
    __setattr__ = store_by_subscript
    __delattr__ = clear_by_subscript

    def __setitem__(self, key: Value, value: Value) -> None:
        is_weak = self.meta_ is not None and "__mode" in self.meta_.hash_
        (store_weak if is_weak else Table.__setitem__)(self, key, value)


class Dynamic(Table):
    """A table whose metatable has no class yet. Each access makes that hotter."""

    __slots__ = ()
    size_ = NO_DIRECT_ACCESS
    __delattr__ = clear_by_subscript

    def __setattr__(self, name: str, value: Value | Poison) -> None:
        if name in _SLOTS:
            set_slot(self, name, value)
        elif value is not POISON and self.hash_.get(name) is not value:
            self[name] = value  # type: ignore[assignment]  # isinstance costs more

    def __getitem__(self, key: Value) -> Value:
        _count_slow_access(self)
        return Table.__getitem__(self, key)

    def __setitem__(self, key: Value, value: Value) -> None:
        _count_slow_access(self)
        Table.__setitem__(self, key, value)


enable_ordering(Dynamic)


def _count_slow_access(table: Table) -> None:
    assert table.meta_ is not None and table.meta_.watch_ is not None
    cache = table.meta_.watch_
    instances = cache.class_after_use(1)
    if instances is not cache.classes.dynamic and table.watch_ is None:
        change_class(table, instances)


def change_class(table: Table, instances: type[Table]) -> None:
    table.__class__ = instances
    if table.array_ is not NO_ITEMS:
        replace_array(table, table.array_)


def subclass(name: str, *bases: type[Table], **attributes: object) -> type[Table]:
    return type(name, bases, {"__slots__": (), "__module__": __name__, **attributes})


def empty_table(kind: type[Table]) -> Table:
    table = kind()
    table.array_ = NO_ITEMS
    table.size_ = 0
    table.hash_ = NO_ENTRIES
    table.meta_ = None
    return table


class TableClasses:
    """The classes of one state's tables. Nothing here refers to the state itself."""

    def __init__(self) -> None:
        # The names that every table has as an attribute, present or not.
        self.fields: set[str] = set()
        # Every other class of the state derives from this one.
        self.base = subclass("Table", Table, __classes__=self, __fields__=self.fields)
        self.defaulting = subclass("Defaulting", self.base, Defaulting)
        self.forwarding = subclass("Forwarding", self.base, Forwarding)
        self.plain = subclass("Plain", self.defaulting)
        self.watched = subclass("Watched", Watched, self.forwarding)
        self.dynamic = subclass("Dynamic", Dynamic, self.forwarding)
        # For `table.pack`, whose tables then need no dict of their own for `n`.
        self.packed = subclass("Packed", self.defaulting)
        # How many more metatables may get a class before they are hot.
        self.eager_classes_left = _EAGER_CLASSES
        # Whether a new table may be allocated in its metatable's class.
        self.allows_direct_allocation = True
        self.weak_reads: Iterator[int] = cycle(_WEAK_READS)
        self.weak_stores: Iterator[bool] = cycle(_WEAK_STORES)
        self._record_classes: dict[tuple[str, ...], type[Table]] = {(): self.plain}
        self._eager_declarations = _EAGER_DECLARATIONS
        self._missed: set[str] = set()
        self._misses = 0
        self._miss_limit = _FIRST_MISS_LIMIT
        # CPython reserves room for shared keys in a class's first thirty instances.
        # Plain tables share none, so those instances are used up here.
        for _ in range(32):
            self.plain()

    @cached_property
    def awaiting_nil(self) -> type[Table]:
        """The class that `nil_stores` gives a table until its next store."""
        return subclass("AwaitingNil", self.forwarding, __setattr__=store_nil)

    def new_table(self) -> Table:
        """An empty table of this state, whichever state is running."""
        return empty_table(self.plain)

    def record_class(self, names: tuple[str, ...]) -> type[Table]:
        """The class for records that start out with these fields."""
        if names not in self._record_classes:
            if len(self._record_classes) > _MAX_RECORD_CLASSES:
                return self.plain
            self._record_classes[names] = subclass("Record", self.defaulting)
        return self._record_classes[names]

    def declare_fields(self, names: Iterable[str]) -> None:
        """Makes names readable as attributes of every table, present or not."""
        if not self._eager_declarations:
            return
        if self._add_fields(names):
            self._eager_declarations -= 1
            if not self._eager_declarations:
                type.__setattr__(self.base, "__getattr__", _read_undeclared)

    def note_undeclared(self, name: str) -> None:
        self._missed.add(name)
        self._misses += 1
        if self._misses >= self._miss_limit:
            self._add_fields(self._missed)
            self._missed.clear()
            self._misses = 0
            self._miss_limit += self._miss_limit // 16

    def _add_fields(self, names: Iterable[str]) -> bool:
        """Returns whether any name was new."""
        new = [name for name in names if name not in self.fields and is_attribute(name)]
        for name in new:
            setattr(self.defaulting, name, None)
            setattr(self.forwarding, name, Forwarder(name))
            self.fields.add(name)
        return bool(new)


def _read_undeclared(table: Table, name: str) -> Value:
    if not is_attribute(name):
        raise AttributeError(name)
    type(table).__classes__.note_undeclared(name)
    found = inherited_from_tables(table, name)
    if not isinstance(found, Poison):
        return found
    deoptimise_if_speculating()
    return inherited(table, name)


# Python code may make tables before any module has opened this state.
DEFAULT_STATE.classes = TableClasses()
