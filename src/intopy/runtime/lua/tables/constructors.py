"""Table constructors, as readable output calls them."""

from __future__ import annotations

from collections.abc import Iterable

from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import NO_ENTRIES, NO_ITEMS, Table, Value
from intopy.runtime.lua.tables.raw import replace_array
from intopy.runtime.lua.tables.traversal import keep_order


def new_table(*items: Value, **fields: Value) -> Table:
    """`{item, name = field}`. Every field name must pass `is_attribute`."""
    plain = current_state().classes.plain
    table = plain()
    table.meta_ = None
    if fields:
        for value in fields.values():
            if value is None:
                fields = {key: each for key, each in fields.items() if each is not None}
                break
        table.__dict__ = table.hash_ = fields  # type: ignore[assignment]  # for any key
        table.cursor_ = table.watch_ = None
    else:
        table.hash_ = NO_ENTRIES
    if not items:
        table.array_ = NO_ITEMS
        table.size_ = 0
    elif items[0] is None or items[-1] is None:
        replace_array(table, [None, *items])
    else:
        table.array_ = [None, *items]
        table.size_ = len(items)
    return table


def keyed_table(
    *entries: tuple[Value, Value] | tuple[Value, Value, int],
    items: Iterable[Value] = (),
) -> Table:
    """A constructor with any keys.

    Lua stores positional items in batches, each over any equal keys before it. An
    entry's third part says how many items had been stored before it.
    """
    table = new_table()
    for entry in entries:
        table[entry[0]] = entry[1]
    array: list[Value] = [None, *items]
    positions = range(1, len(array))
    if positions:
        array += table.array_[len(array) :]
        if table.hash_:
            for index in range(1, len(array)):
                table.hash_.pop(index, None)
        for entry in entries:
            key = entry[0]
            if (
                len(entry) == 3
                and isinstance(key, (int, float))
                and key in range(1, entry[2] + 1)
            ):
                array[int(key)] = entry[1]
        replace_array(table, array)
    # Otherwise no named key has joined the array, which a walk visits first.
    if len(table.array_) > len(positions) + 1:
        keep_order(table, [*positions, *(entry[0] for entry in entries)])
    return table
