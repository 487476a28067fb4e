"""`table.sort`."""

from __future__ import annotations

from collections.abc import Callable
from math import copysign, isnan
from typing import Final, TypeAlias

from intopy.runtime.lua.core.errors import LuaError, library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Results, Table, Value, false, true, truthy
from intopy.runtime.lua.helpers.access import fields
from intopy.runtime.lua.library.sequences import accessors, writable_length
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_function,
)
from intopy.runtime.lua.operations.calls import first
from intopy.runtime.lua.operations.operators import less
from intopy.runtime.lua.operations.protection import barrier
from intopy.runtime.lua.tables.raw import replace_array
from intopy.runtime.typed_lua.sorting import quicksort

__all__ = ["sort"]

_Order: TypeAlias = Callable[[Value, Value], Results]

_LONGEST: Final = 2**31 - 2


@builtin
def sort(table: Value = MISSING, order: Value = None, *_: Value) -> tuple[()]:
    size = writable_length(table)
    if size <= 1:
        if order is not None and current_state().version.sorting_slack:
            check_function(order, 2)
        return ()
    if size > _LONGEST:
        raise argument_error(1, "array too big")
    precedes: _Order = _ascending if order is None else check_function(order, 2)
    owns_all = isinstance(table, Table) and size == len(table.array_) - 1
    subject = fields(table)
    if owns_all and order is None and _sort_natively(subject.array_):
        return ()
    with barrier():
        is_list = owns_all and (subject.size_ or subject.meta_ is None)
        if not (is_list and _sort_array(subject, precedes)):
            _sort_span(_Items(table), size, precedes)
    return ()


class _Items:
    """Any value that `sort` takes, as something that Python can index."""

    __slots__ = ("table", "get", "put")

    def __init__(self, table: Value) -> None:
        self.table = table
        self.get, self.put = accessors(table)

    def __getitem__(self, position: int) -> Value:
        return self.get(self.table, position)

    def __setitem__(self, position: int, item: Value) -> None:
        self.put(self.table, position, item)


def _sort_array(table: Table, precedes: _Order) -> bool:
    """Sorts the array as a list. Gives up if the order function shortens it."""
    items = table.array_
    size = len(items) - 1
    try:
        _sort_span(items, size, precedes)
    except IndexError:
        if len(items) <= size:
            return False
        # With slack, a search runs off the end, and compares nil with its pivot.
        precedes(None, items[size - 1])
        raise _invalid_order() from None
    finally:
        replace_array(table, table.array_)
    return True


def _ascending(left: Value, right: Value) -> Results:
    return true if less(left, right) else false


def _sort_natively(array: list[Value]) -> bool:
    """Uses Python's sort, if the items have one order and equal ones are the same."""
    items = array[1:]
    kinds = set(map(type, items))
    if kinds != {str} and kinds != {int}:
        if not kinds <= {int, float}:
            return False
        floats = [item for item in items if type(item) is float]
        if any(map(isnan, floats)):
            return False
        if 0.0 in floats and len({copysign(1, x) for x in floats if not x}) > 1:
            return False
        integers = {item for item in items if type(item) is int}
        if integers and not integers.isdisjoint(floats):
            return False
    items.sort()
    array[1:] = items
    return True


def _holds(results: Results) -> bool:
    return truthy(first(results))


def _invalid_order() -> LuaError:
    return library_error("invalid order function for sorting")


def _sort_span(items: list[Value] | _Items, size: int, precedes: _Order) -> None:
    quicksort(
        items,
        1,
        size,
        (precedes, true, false, _holds, _invalid_order),
        0,
        current_state().version.sorting_slack,
    )
