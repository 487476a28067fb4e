"""Doing at once the work of a loop that only stores into a table.

Each function returns False, having changed nothing, if the loop must run instead. The
target must be `Defaulting`, which rules out metatables and views.
"""

from __future__ import annotations

from itertools import islice, repeat
from operator import is_
from typing import Final

from intopy.runtime.lua.core.values import NO_ENTRIES, NO_ITEMS, Table, Value
from intopy.runtime.lua.metatables.classes import Defaulting
from intopy.runtime.lua.operations.loops import pairs
from intopy.runtime.lua.tables.raw import own_entries, replace_array
from intopy.runtime.lua.tables.traversal import has_written_order

# A loop this long may be meant to run out of memory.
_LONGEST_FILL: Final = 1 << 26


def copy_all(function: Value, source: Value, target: Value) -> bool:
    """`for key, value in function(source) do target[key] = value end`."""
    if not (
        function is pairs
        and isinstance(source, Table)
        and isinstance(target, Defaulting)
        and (source.meta_ is None or "__pairs" not in source.meta_.hash_)
        and target.meta_ is None
        and target.array_ is NO_ITEMS
        and not has_written_order(source)
    ):
        return False
    if (entries := target.hash_) is NO_ENTRIES:
        entries = own_entries(target)
    if (items := source.array_) is not NO_ITEMS and len(items) > 1:
        # Items after a hole would go to the hash, and so come later in `pairs`.
        if entries or _has_hole(items):
            return False
        entries |= own_entries(source)
        replace_array(target, items.copy())
    else:
        entries |= source.hash_ or own_entries(source)
    return True


def _has_hole(items: list[Value]) -> bool:
    return any(map(is_, islice(items, 1, None), repeat(None)))


def fill(table: Value, limit: Value, item: Value) -> bool:
    """`for i = 1, limit do table[i] = item end`."""
    if not (
        type(limit) is int
        and 0 < limit < _LONGEST_FILL
        and item is not None
        and isinstance(table, Defaulting)
        and table.meta_ is None
        and not table.hash_
    ):
        return False
    items: list[Value] = [None] if table.array_ is NO_ITEMS else table.array_
    items[1 : limit + 1] = [item] * limit
    replace_array(table, items)
    return True
