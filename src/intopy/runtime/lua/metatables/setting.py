"""Giving a table its metatable, and with it a class.

Many programs make a new `{__index = parent}` for each object. Generated code gives them
all one, which the parent keeps, and a table gets a copy when a program asks to see it.
"""

from __future__ import annotations

from itertools import islice
from types import FunctionType
from typing import Final
from weakref import ref

from intopy.runtime.lua.core.values import NO_ENTRIES, NO_ITEMS, StandIn, Table, Value
from intopy.runtime.lua.metatables.metatable_cache import (
    HOT_THRESHOLD,
    UNUSUAL_EVENTS,
    MetatableCache,
    cache_of,
)
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.raw import own_entries, reconsider_array, replace_array

_HOTNESS_OF_A_NEW_TABLE: Final = 24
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
        cache = metatable.hash_ and metatable.watch_ or cache_of(metatable)
        instances = cache.instances or _class_for(cache, table)  # type: ignore[arg-type]
    if table.watch_ is None:
        table.__class__ = instances
        if table.array_ is NO_ITEMS:
            pass
        elif is_new:
            # Filling the array has paid for one search of it.
            replace_array(table, table.array_)
        else:
            reconsider_array(table)
    elif (own := cache_of(table)).dependents:
        own.rebuild_classes()


def _class_for(cache: MetatableCache, table: Table) -> type[Table]:
    """For a table that has just been given a metatable with no class of its own."""
    if cache.is_volatile and isinstance(metatable := table.meta_, StandIn):
        type(metatable).__claim__(metatable, table)
        return cache.classes.dynamic
    parent = cache.entries.get("__index")
    is_first = not cache.hotness and not cache.is_shared
    if is_first and len(cache.entries) == 1 and isinstance(parent, Table):
        shared = _shared_metatable(parent)
        if shared is not None:
            cache.hotness, cache.sharing_table = _HOTNESS_OF_A_NEW_TABLE, ref(table)
            cache = cache_of(shared)
    return cache.class_after_use(_HOTNESS_OF_A_NEW_TABLE)


def starting_class(metatable: Value) -> type[Table] | None:
    """A class to allocate a table in, for a metatable that is not hot yet, or None.

    A program's first objects are often its busiest. CPython is slow in code that meets
    both objects whose class was reassigned and objects whose class was not.
    """
    if not (
        isinstance(metatable, Table) and type(metatable).__classes__.eager_classes_left
    ):
        return None
    if isinstance(metatable, StandIn):
        return None
    entries = own_entries(metatable)
    is_allowed = type(metatable).__classes__.allows_direct_allocation
    if not (is_allowed and entries.keys().isdisjoint(UNUSUAL_EVENTS)):
        return None
    parent = entries.get("__index")
    if not (isinstance(parent, Table) and _claim_eager_class(parent)):
        return None
    return cache_of(metatable).class_after_use(HOT_THRESHOLD)


def _claim_eager_class(parent: Table) -> bool:
    """Takes one of the state's eager classes, if the parent looks like a class."""
    classes = type(parent).__classes__
    entries = own_entries(parent)
    kinds = map(type, islice(entries.values(), _ENTRIES_SEARCHED))
    looks_like_a_class = entries.get("__index") is parent or FunctionType in kinds
    if not (classes.eager_classes_left and looks_like_a_class):
        return False
    classes.eager_classes_left -= 1
    return True


def index_metatable_for(parent: Table) -> Table:
    """`{__index = parent}`, which must go nowhere but to `set_metatable`."""
    return _shared_metatable(parent) or new_table(__index=parent)


def _shared_metatable(parent: Table) -> Table | None:
    """None for a parent with few objects: sharing makes a cycle, slow to be freed."""
    owner = cache_of(parent)
    if owner.shared_metatable is None:
        owner.requests += 1
        if owner.requests > _FEW_REQUESTS or _claim_eager_class(parent):
            owner.shared_metatable = new_table(__index=parent)
            cache_of(owner.shared_metatable).is_shared = True
    return owner.shared_metatable


def own_metatable(table: Table) -> Table | None:
    """The metatable, for Lua code to see. A shared one is first replaced by a copy."""
    metatable = table.meta_
    if metatable is not None and (cache := metatable.watch_) and cache.is_shared:
        metatable = new_table(__index=cache.entries["__index"])
        set_metatable(table, metatable)
    return metatable
