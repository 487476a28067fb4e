"""`to_python`: deep copies of tables as lists and dicts."""

from __future__ import annotations

from collections.abc import Iterable

from intopy.runtime.lua.core.values import Table, Value
from intopy.runtime.lua.interop.iteration import has_pairs
from intopy.runtime.lua.interop.protocols import Converter, Dynamic
from intopy.runtime.lua.operations.loops import each_pair
from intopy.runtime.lua.tables.raw import own_entries
from intopy.runtime.lua.tables.traversal import raw_pairs


def plain_copy(bridge: Converter, root: Table) -> object:
    """Keeps sharing and cycles, at any depth. A table that is a key stays a table."""
    copies: dict[int, list[object] | dict[object, object]] = {}
    # Each table, with its items if it makes a list, and otherwise its entries.
    waiting: list[tuple[Table, Iterable[Dynamic]]] = []

    def convert(value: Value) -> object:
        if not isinstance(value, Table):
            return bridge.to_python(value)
        if id(value) not in copies:
            is_list, contents = _contents(value)
            copies[id(value)] = [] if is_list else {}
            waiting.append((value, contents))
        return copies[id(value)]

    whole = convert(root)
    for table, contents in waiting:
        copy = copies[id(table)]
        if isinstance(copy, list):
            copy += map(convert, contents)
            continue
        for key, value in contents:
            converted = bridge.to_python(key)
            if converted in copy:
                earlier = next(each for each in copy if each == converted)
                raise ValueError(
                    f"a dict can't hold both {earlier!r} and {converted!r} as keys;"
                    " read the table itself"
                )
            copy[converted] = convert(value)
    return whole


def _contents(table: Table) -> tuple[bool, Iterable[Dynamic]]:
    if table.meta_ is None or not has_pairs(table):
        return (
            (True, table.array_[1:]) if _is_list(table) else (False, raw_pairs(table))
        )
    rows = list(each_pair(table))
    items = {key: item for key, item in rows if type(key) is int}
    places = range(1, len(rows) + 1)
    if rows and all(place in items for place in places):
        return True, [items[place] for place in places]
    return False, rows


def _is_list(table: Table) -> bool:
    items = table.array_
    return len(items) > 1 and not own_entries(table) and items.count(None) == 1
