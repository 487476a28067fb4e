"""Loops over `ipairs` that have no use for the index."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Final

from intopy.runtime.lua.core.values import Table, Value
from intopy.runtime.lua.operations.indexing import may_inherit_items
from intopy.runtime.lua.operations.loops import each_item, entries, ipairs
from intopy.runtime.lua.tables.constructors import new_table

_value_of: Final = itemgetter(1)


def each_value(function: Value, table: Value) -> Iterator[Value]:
    """The values of `for _, v in function(table)`, quickest for `ipairs`."""
    if function is ipairs and isinstance(table, Table):
        metatable = table.meta_
        if metatable is None or "__ipairs" not in metatable.hash_:
            return _items(table)
    return map(_value_of, entries(function, table))


def each_argument(function: Value, values: tuple[Value, ...]) -> Iterable[Value]:
    """The values of `for _, v in function({...})`, with no table for `ipairs`."""
    if function is ipairs and None not in values:
        return values
    return each_value(function, new_table(*values))


def _items(table: Table) -> Iterator[Value]:
    position = 1
    while position <= table.size_:
        item = table.array_[position]
        if item is None:
            return
        yield item
        position += 1
    if position != len(table.array_) or (
        table.meta_ is not None and may_inherit_items(table.meta_)
    ):
        for _, item in each_item(table, position):
            yield item
