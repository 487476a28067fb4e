"""The functions of the `table` library that later versions have dropped or changed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, NoReturn

from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import (
    builtin,
)
from intopy.runtime.lua.core.state import (
    charge,
)
from intopy.runtime.lua.core.values import (
    Results,
    Table,
    Value,
)
from intopy.runtime.lua.library import sequences
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    as_parameter,
    check_function,
    check_integer,
    check_table,
)
from intopy.runtime.lua.operations.calls import first
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.raw import own_entries, raw_get, raw_length, raw_set
from intopy.runtime.lua.tables.traversal import raw_pairs

# Under limits, the memory of an empty table.
_TABLE_SIZE: Final = 256


@builtin
def remove(table: Value = MISSING, position: Value = None, *_: Value) -> Results:
    """It gives no result if there is no such item."""
    size = table.size_ if isinstance(table, Table) else 0
    if position is None and size and (items := table.array_)[size - 1] is not None:  # type: ignore[union-attr]
        table.size_ = size - 1  # type: ignore[union-attr]
        return items.pop()
    size = size or sequences.writable_length(as_parameter(table))
    position = size if position is None else check_integer(position, 2)
    return sequences.remove(table, position) if 0 < position <= size else ()


@builtin
def getn(table: Value = MISSING, *_: Value) -> int:
    return raw_length(check_table(as_parameter(table), 1))


@builtin
def setn(table: Value = MISSING, *_: Value) -> NoReturn:
    check_table(table, 1)
    raise library_error("'setn' is obsolete")


@builtin
def maxn(table: Value = MISSING, *_: Value) -> int | float:
    table = check_table(table, 1)
    charge(len(table.hash_))
    keys = (key for key in table.hash_ if isinstance(key, (int, float)))
    return max(raw_length(table), max(keys, default=0))


@builtin
def foreach(table: Value = MISSING, visit: Value = MISSING, *_: Value) -> Results:
    return _visit_each(raw_pairs(check_table(as_parameter(table), 1)), visit)


@builtin
def foreachi(table: Value = MISSING, visit: Value = MISSING, *_: Value) -> Results:
    items = check_table(as_parameter(table), 1)
    rows = ((at, raw_get(items, at)) for at in range(1, raw_length(items) + 1))
    return _visit_each(rows, visit)


def _visit_each(rows: Iterator[tuple[Value, Value]], visit: Value) -> Results:
    """Stops at the first call that gives something."""
    visit = check_function(as_parameter(visit), 2)
    for key, value in rows:
        charge(1)
        if (result := first(visit(key, value))) is not None:
            return result
    return ()


@builtin
def move(
    source: Value = None,
    first: Value = None,
    last: Value = None,
    start: Value = None,
    target: Value = None,
    *_: Value,
) -> Value:
    """LuaJIT's, which checks its arguments in order."""
    source = check_table(source, 1)
    first, last = check_integer(first, 2), check_integer(last, 3)
    start = check_integer(start, 4)
    target = source if target is None else check_table(target, 5)
    return sequences.move(source, first, last, start, target)


@builtin
def new(items: Value = MISSING, entries: Value = MISSING, *_: Value) -> Table:
    check_integer(items, 1)
    check_integer(entries, 2)
    charge(1, _TABLE_SIZE)
    return new_table()


@builtin
def clear(table: Value = MISSING, *_: Value) -> tuple[()]:
    table = check_table(table, 1)
    charge(len(table.array_) + len(own_entries(table)))
    for key, _value in reversed([*raw_pairs(table)]):
        raw_set(table, key, None)
    return ()
