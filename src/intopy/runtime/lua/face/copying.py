"""Tables as Python's own lists and dicts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from intopy.runtime.lua.tables import own_entries
from intopy.runtime.lua.traversal import raw_pairs
from intopy.runtime.lua.values import Table, Value

if TYPE_CHECKING:
    from intopy.runtime.lua.face.bridge import Bridge


def plain_copy(bridge: Bridge, root: Table) -> object:
    """Keeps sharing and cycles, at any depth. A table that is a key stays a table."""
    copies: dict[int, list[object] | dict[object, object]] = {}
    waiting: list[Table] = []

    def convert(value: Value) -> object:
        if not isinstance(value, Table):
            return bridge.to_python(value)
        if id(value) not in copies:
            copies[id(value)] = [] if _is_list(value) else {}
            waiting.append(value)
        return copies[id(value)]

    whole = convert(root)
    for table in waiting:
        copy = copies[id(table)]
        if isinstance(copy, list):
            copy += map(convert, table.array_[1:])
            continue
        for key, value in raw_pairs(table):
            converted = bridge.to_python(key)
            if converted in copy:
                raise ValueError(
                    f"a dict can't hold both {int(converted)} and {bool(converted)} as"
                    " keys; read the table itself"
                )
            copy[converted] = convert(value)
    return whole


def _is_list(table: Table) -> bool:
    items = table.array_
    return len(items) > 1 and not own_entries(table) and items.count(None) == 1
