"""Giving a table its metatable, and with it a class.

Many programs make a new `{__index = parent}` for each object. Generated code gives them
all one, which the parent keeps, and a table gets a copy when a program asks to see it.
"""

from __future__ import annotations

from itertools import islice
from types import FunctionType
from typing import Final
from weakref import ref

from intopy.runtime.lua.core.values import NO_ENTRIES, NO_ITEMS, Table, Value
from intopy.runtime.lua.metatables.metatable_cache import (
    HEAT_FOR_A_CLASS,
    UNUSUAL_EVENTS,
    MetatableCache,
    cache_of,
)
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.raw import own_entries, reconsider_array, replace_array

_HEAT_OF_A_NEW_TABLE: Final = 24
_FEW_REQUESTS: Final = 6
_ENTRIES_SEARCHED: Final = 32


def set_metatable(table: Table, metatable: Table | None) -> None:
    if metatable is table.meta_:
        return
    is_new = table.hash_ is NO_ENTRIES
    if is_new:
        own_entries(table)
    table.meta_ = metatable
    if metatable is None:
        instances = type(table).__classes__.plain
    else:
        watch = metatable.hash_ and metatable.watch_ or cache_of(metatable)
        instances = watch.instances or _class_for(watch, table)
    if table.watch_ is None:
        table.__class__ = instances
        if table.array_ is NO_ITEMS:
            pass
        elif is_new:
            # Filling the array has paid for one search of it.
            replace_array(table, table.array_)
        else:
            reconsider_array(table)
    elif table.watch_.dependents:
        table.watch_.reshape_classes()


def _class_for(watch: MetatableCache, table: Table) -> type[Table]:
    """For a table that has just been given a metatable with no class of its own."""
    parent = watch.entries.get("__index")
    is_first = not watch.heat and not watch.is_shared
    if is_first and len(watch.entries) == 1 and isinstance(parent, Table):
        shared = _shared_metatable(parent)
        if shared is not None:
            watch.heat, watch.borrower = _HEAT_OF_A_NEW_TABLE, ref(table)
            watch = cache_of(shared)
    return watch.class_after(_HEAT_OF_A_NEW_TABLE)


def starting_class(metatable: Value) -> type[Table] | None:
    """One that a new table with this metatable may start in, though none is earned.

    A program's first objects are often its busiest. Code that meets both those that
    have changed their class and those that have not is slow for all of them.
    """
    if not (isinstance(metatable, Table) and type(metatable).__classes__.advances):
        return None
    entries = own_entries(metatable)
    is_allowed = type(metatable).__classes__.allows_direct_starts
    if not (is_allowed and entries.keys().isdisjoint(UNUSUAL_EVENTS)):
        return None
    parent = entries.get("__index")
    if not (isinstance(parent, Table) and _is_advanced(parent)):
        return None
    return cache_of(metatable).class_after(HEAT_FOR_A_CLASS)


def _is_advanced(parent: Table) -> bool:
    """Whether a parent looks like one of a program's first classes."""
    classes = type(parent).__classes__
    entries = own_entries(parent)
    kinds = map(type, islice(entries.values(), _ENTRIES_SEARCHED))
    looks_like_a_class = entries.get("__index") is parent or FunctionType in kinds
    if not (classes.advances and looks_like_a_class):
        return False
    classes.advances -= 1
    return True


def index_metatable_for(parent: Table) -> Table:
    """`{__index = parent}`, which must go nowhere but to `set_metatable`."""
    return _shared_metatable(parent) or new_table(__index=parent)


def _shared_metatable(parent: Table) -> Table | None:
    """It puts the parent in a cycle, which is slow to be freed, so a few get none."""
    owner = cache_of(parent)
    if owner.shared_metatable is None:
        owner.requests += 1
        if owner.requests > _FEW_REQUESTS or _is_advanced(parent):
            owner.shared_metatable = new_table(__index=parent)
            cache_of(owner.shared_metatable).is_shared = True
    return owner.shared_metatable


def own_metatable(table: Table) -> Table | None:
    """The metatable, for a program to hold."""
    metatable = table.meta_
    if metatable is not None and (watch := metatable.watch_) and watch.is_shared:
        metatable = new_table(__index=watch.entries["__index"])
        set_metatable(table, metatable)
    return metatable
