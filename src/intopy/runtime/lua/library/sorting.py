"""`table.sort`.

Programs can see the order in which Lua's quicksort leaves ties, and the comparisons
that it makes, so this one makes the same comparisons and swaps.
"""

from __future__ import annotations

from collections.abc import Callable
from math import copysign, isnan
from typing import Final, TypeAlias

from intopy.runtime.lua.core.errors import LuaError, library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.values import Results, Table, Value, false, true, truthy
from intopy.runtime.lua.helpers.access import fields
from intopy.runtime.lua.library.sequences import writable_length
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_function,
)
from intopy.runtime.lua.operations.calls import first
from intopy.runtime.lua.operations.operators import less
from intopy.runtime.lua.operations.protection import barrier
from intopy.runtime.lua.tables.raw import replace_array

__all__ = ["sort"]

_Order: TypeAlias = Callable[[Value, Value], Results]

_LONGEST: Final = 2**31 - 2
# After a partition this unbalanced, long spans take their pivot off the middle.
_LOPSIDED: Final = 128
_LONG_SPAN: Final = 100


@builtin
def sort(table: Value = MISSING, order: Value = None, *_: Value) -> tuple[()]:
    size = writable_length(table)
    if size <= 1:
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
            _quicksort(subject, 1, size, precedes, 0)
    return ()


def _sort_array(table: Table, precedes: _Order) -> bool:
    """Sorts the array as a list. Gives up if the order function shortens it."""
    items = table.array_
    size = len(items) - 1
    try:
        _quicksort(items, 1, size, precedes, 0)
    except IndexError:
        if len(items) > size:
            raise
        return False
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


def _quicksort(
    items: list[Value] | Table, low: int, high: int, precedes: _Order, seed: int
) -> None:
    # Each test is written out, as a call would cost as much as the comparison.
    while low < high:
        lowest, highest = items[low], items[high]
        if (said := precedes(highest, lowest)) is not false and (
            said is true or _holds(said)
        ):
            items[low], items[high] = highest, lowest
        span = high - low
        if span == 1:
            return
        if seed and span >= _LONG_SPAN:
            middle = low + span // 4 + seed % (span // 4 * 2)
        else:
            middle = (low + high) // 2
        pivot, lowest = items[middle], items[low]
        if (said := precedes(pivot, lowest)) is not false and (
            said is true or _holds(said)
        ):
            items[middle], items[low] = lowest, pivot
        elif (said := precedes(highest := items[high], pivot)) is not false and (
            said is true or _holds(said)
        ):
            items[middle], items[high] = highest, pivot
        if span == 2:
            return

        parked = high - 1
        pivot = items[middle]
        items[middle], items[parked] = items[parked], pivot
        left, right = low, parked
        while True:
            left += 1
            while (said := precedes(large := items[left], pivot)) is not false and (
                said is true or _holds(said)
            ):
                if left == parked:
                    raise _invalid_order()
                left += 1
            right -= 1
            while (said := precedes(pivot, small := items[right])) is not false and (
                said is true or _holds(said)
            ):
                if right < left:
                    raise _invalid_order()
                right -= 1
            if right < left:
                break
            items[left], items[right] = small, large
        items[parked], items[left] = large, pivot

        # Recursing into the shorter side alone keeps the stack shallow.
        shorter = min(left - low, high - left)
        if left - low < high - left:
            if shorter > 1:
                _quicksort(items, low, left - 1, precedes, seed)
            low = left + 1
        else:
            if shorter > 1:
                _quicksort(items, left + 1, high, precedes, seed)
            high = left - 1
        if (high - low) // _LOPSIDED > shorter:
            # Lua takes this from the clock; a fixed series keeps runs repeatable.
            seed = (seed + high) * 48_271 % 0x7FFF_FFFF
