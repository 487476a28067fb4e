"""The Python classes of a state's tables, which make attributes follow Lua's rules.

A table's own fields are instance attributes, and its class supplies the rest. Lua code
changes those classes as it runs, so each state has a set of its own: a `TableClasses`.
The classes defined here hold only what never changes, and have no instances.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import cycle
from operator import not_
from types import FunctionType
from typing import TYPE_CHECKING, ClassVar, Final

from intopy.runtime.lua.core.state import DEFAULT_STATE
from intopy.runtime.lua.core.values import (
    NO_ENTRIES,
    NO_ITEMS,
    Table,
    Value,
    is_attribute,
)
from intopy.runtime.lua.metatables.table_comparisons import enable_ordering
from intopy.runtime.lua.operations.calls import first
from intopy.runtime.lua.operations.deoptimisation import (
    POISON,
    Poison,
    deoptimise_if_speculating,
)
from intopy.runtime.lua.operations.indexing import inherited, inherited_from_tables
from intopy.runtime.lua.operations.nil_stores import store_nil
from intopy.runtime.lua.tables.raw import replace_array, set_slot

if TYPE_CHECKING:
    from intopy.runtime.lua.metatables.metatable_cache import MetatableCache

_MAX_SHAPES: Final = 4096
_CLASSES_IN_ADVANCE: Final = 256
_SLOTS: Final = frozenset({*Table.__slots__, "__class__"})
# From 3.13, CPython stops specialising for a class that has changed 1,000 times. There
# `__getattr__` slows no other read, so it serves the names of all later chunks.
_PROMPT_DECLARATIONS: Final = 200 if sys.version_info >= (3, 13) else sys.maxsize
# How many reads it serves before their names are declared after all. This grows each
# time, so that no state lives to make 1,000 changes.
_FIRST_PATIENCE: Final = 1024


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
        if watch.instances is None or owner is watch.classes.dynamic:
            _warm(table)
        elif watch.shortfall:
            watch.earn_copies()
        elif (copy := watch.copies.get(self.name)) is not None:
            return copy
        handler = watch.entries.get("__index")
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
    """Has a `Forwarder` for each of those names."""

    __slots__ = ()


def store_by_subscript(table: Table, name: str, value: Value | Poison) -> None:
    if name in _SLOTS:
        set_slot(table, name, value)
        if name == "array_" and isinstance(table, Watched) and table.watch_ is not None:
            table.watch_.note_items()
    elif value is POISON:
        pass
    elif name in (entries := table.hash_) and (
        (watch := table.watch_) is None or name in watch.untracked
    ):
        entries[name] = value  # type: ignore[assignment]  # isinstance costs more
    # Constructors often store `self.__index = self` again each time.
    elif entries.get(name) is not value:
        table[name] = value  # type: ignore[assignment]  # as above


def clear_by_subscript(table: Table, name: str) -> None:
    """Optimised code clears a field with `t.name = POISON` and then `del t.name`."""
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
    mode_set: ClassVar[Callable[[MetatableCache], None]] = lambda _: None


_WEAK_READS: Final = (0,) * (WeakHooks.READ_SAMPLE - 2) + (1, 2)
_WEAK_STORES: Final = (False,) * (WeakHooks.STORE_SAMPLE - 1) + (True,)


def read_weak(table: Table, key: Value) -> Value:
    if turn := next(type(table).__classes__.weak_reads):
        WeakHooks.read(table, key, turn == 2)
    return Table.__getitem__(table, key)


def store_weak(table: Table, key: Value, value: Value) -> None:
    if next(type(table).__classes__.weak_stores):
        WeakHooks.stored()
    Table.__setitem__(table, key, value)


# Hides `size_`, so that generated code leaves the array to the subscripts. It reads
# as False, which is as good as 0 and needs no Python frame.
NO_DIRECT_ACCESS: Final = property(
    not_, lambda table, _: vars(Table)["size_"].__set__(table, 0)
)


class Watched(Table):
    """A metatable, or an ancestor of one."""

    __slots__ = ()
    size_ = NO_DIRECT_ACCESS
    __setattr__ = store_by_subscript
    __delattr__ = clear_by_subscript

    def __setitem__(self, key: Value, value: Value) -> None:
        is_weak = self.meta_ is not None and "__mode" in self.meta_.hash_
        (store_weak if is_weak else Table.__setitem__)(self, key, value)


class Dynamic(Table):
    """A table whose metatable has no class yet. Each access helps to earn one."""

    __slots__ = ()
    size_ = NO_DIRECT_ACCESS
    __delattr__ = clear_by_subscript

    def __setattr__(self, name: str, value: Value | Poison) -> None:
        if name in _SLOTS:
            set_slot(self, name, value)
        elif value is not POISON and self.hash_.get(name) is not value:
            self[name] = value  # type: ignore[assignment]  # isinstance costs more

    def __getitem__(self, key: Value) -> Value:
        _warm(self)
        return Table.__getitem__(self, key)

    def __setitem__(self, key: Value, value: Value) -> None:
        _warm(self)
        Table.__setitem__(self, key, value)


enable_ordering(Dynamic)


def _warm(table: Table) -> None:
    assert table.meta_ is not None and table.meta_.watch_ is not None
    watch = table.meta_.watch_
    instances = watch.class_after(1)
    if instances is not watch.classes.dynamic and table.watch_ is None:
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
        # How many more times a metatable may get a class before it has earned one.
        self.advances = _CLASSES_IN_ADVANCE
        # Whether a new table may start in its metatable's class.
        self.allows_direct_starts = True
        self.weak_reads = cycle(_WEAK_READS)
        self.weak_stores = cycle(_WEAK_STORES)
        self._shapes: dict[tuple[str, ...], type[Table]] = {(): self.plain}
        self._prompt_declarations = _PROMPT_DECLARATIONS
        self._missed: set[str] = set()
        self._misses = 0
        self._patience = _FIRST_PATIENCE
        # CPython reserves room in each instance for keys that its class may yet share,
        # and stops after thirty instances. Plain tables have nothing in common.
        for _ in range(32):
            self.plain()

    @cached_property
    def awaiting_nil(self) -> type[Table]:
        """The class that `nil_stores` lends to a table for one store."""
        return subclass("AwaitingNil", self.forwarding, __setattr__=store_nil)

    def new_table(self) -> Table:
        """An empty one, whichever state is running."""
        return empty_table(self.plain)

    def record_class(self, names: tuple[str, ...]) -> type[Table]:
        """The class for records that start out with these fields."""
        if names not in self._shapes:
            if len(self._shapes) > _MAX_SHAPES:
                return self.plain
            self._shapes[names] = subclass("Record", self.defaulting)
        return self._shapes[names]

    def declare_fields(self, names: Iterable[str]) -> None:
        """Makes names readable as attributes of every table, present or not."""
        if not self._prompt_declarations:
            return
        if self._add_fields(names):
            self._prompt_declarations -= 1
            if not self._prompt_declarations:
                type.__setattr__(self.base, "__getattr__", _read_undeclared)

    def note_undeclared(self, name: str) -> None:
        self._missed.add(name)
        self._misses += 1
        if self._misses >= self._patience:
            self._add_fields(self._missed)
            self._missed.clear()
            self._misses = 0
            self._patience += self._patience // 16

    def _add_fields(self, names: Iterable[str]) -> bool:
        """Whether any was new."""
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
