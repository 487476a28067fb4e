"""What optimised code imports, besides the helpers that it falls back on.

An `-O` file that asks for a name that has gone is told to be transpiled again. So a
name whose meaning changes, as with the layout of `Table`, must change too.
"""

from __future__ import annotations

from collections.abc import Iterator
from sys import _getframe
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Final

from intopy.runtime.generated import missing_export
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import (
    NO_ENTRIES,
    NO_ITEMS,
    Function,
    Results,
    Table,
    Value,
    name_of_class,
    true,
    truthy,
)
from intopy.runtime.lua.helpers.access import find_method
from intopy.runtime.lua.helpers.bulk import copy_all, fill
from intopy.runtime.lua.helpers.fallbacks import (
    call_on_anything,
    call_on_number,
    call_on_string,
    index_or_deoptimise,
    quotient,
    remainder,
    wrap_or_deoptimise,
    wrap_or_poison,
)
from intopy.runtime.lua.library.base import setmetatable
from intopy.runtime.lua.loader.chunks import state_of_module
from intopy.runtime.lua.metatables.classes import empty_table
from intopy.runtime.lua.metatables.setting import index_metatable_for, starting_class
from intopy.runtime.lua.operations.calls import (
    callee,
    first,
    spread,
    tail_callee,
    take,
)
from intopy.runtime.lua.operations.deoptimisation import (
    POISON,
    SPECULATION_ERRORS,
    begin_fallback,
    deoptimise,
    drop_earlier_failures,
)
from intopy.runtime.lua.operations.indexing import index, may_inherit_items
from intopy.runtime.lua.operations.loops import entries, inherited_item
from intopy.runtime.lua.operations.operators import operate
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.raw import replace_array

__all__ = [
    "CHECKED_KEYS",
    "CONCAT_TYPES",
    "NO_ENTRIES",
    "NO_ITEMS",
    "POISON",
    "SPECULATION_ERRORS",
    "GenericIterator",
    "begin_fallback",
    "call_on_anything",
    "call_on_number",
    "call_on_string",
    "callee_in_fallback",
    "copy_all",
    "deoptimise",
    "empty_table",
    "fill",
    "find_method",
    "first_is_true",
    "index_metatable",
    "index_non_table",
    "index_or_deoptimise",
    "iterator_triple",
    "name_of_class",
    "next_iteration",
    "operate",
    "quotient",
    "record_class",
    "remainder",
    "starting_class",
    "string_methods",
    "table_from_array",
    "tail_call_schedule",
    "tail_callee",
    "wrap_or_deoptimise",
    "wrap_or_poison",
]

# What an f-string writes as `..` does.
CONCAT_TYPES: Final = frozenset({str, int})
# The types of keys that a store can't put straight into the hash.
CHECKED_KEYS: Final = frozenset({int, float, type(None)})


# Optimised code calls these three in its heading, to bind what belongs to its state.


def record_class(*names: str) -> type[Table]:
    return state_of_module(_getframe(1)).classes.record_class(names)


def string_methods() -> ModuleType:
    return state_of_module(_getframe(1)).intact_strings


def tail_call_schedule() -> Iterator[type | None]:
    return state_of_module(_getframe(1)).tail_call_schedule


def table_from_array(items: list[Value]) -> Table:
    """A table with these items from index 1. Any of them may be nil."""
    plain = current_state().classes.plain
    table = plain()
    table.hash_ = NO_ENTRIES
    table.meta_ = None
    if items[-1] is not None and items[1] is not None:
        table.array_ = items
        table.size_ = len(items) - 1
    elif items[-1] is None and len(items) <= 2:
        table.array_ = NO_ITEMS
        table.size_ = 0
    else:
        replace_array(table, items)
    return table


def index_metatable(function: Value, parent: Value) -> Table:
    """`{__index = parent}`, as the second argument of what is likely `setmetatable`."""
    if function is setmetatable and isinstance(parent, Table):
        cache = parent.hash_ and parent.watch_
        return cache and cache.shared_metatable or index_metatable_for(parent)
    return new_table(__index=parent)


def index_non_table(value: Value, name: str) -> Value:
    """For the fallback of a speculation that found a value not to be a table."""
    drop_earlier_failures()
    return index(value, name)


def callee_in_fallback(value: Value) -> Function:
    """What to call in a value's place, after calling it directly has failed."""
    begin_fallback()
    return callee(value)


def first_is_true(results: tuple[Value, ...]) -> bool:
    return truthy(first(results))


def iterator_triple(loop: Results) -> tuple[Function, Value, Value]:
    if type(loop) is FunctionType:
        return loop, None, None
    step, subject, control = take(3, loop)
    return callee(step), subject, control


class GenericIterator:
    """Lets an inlined `ipairs` loop run any iterator, by posing as an empty table."""

    __slots__ = ("rows",)
    size_ = 0
    array_ = NO_ITEMS
    meta_ = true

    def __init__(self, function: Value, arguments: Results) -> None:
        self.rows: Iterator[tuple[Value, ...]] = entries(function, *spread(arguments))


def next_iteration(
    items: Table | GenericIterator, position: int
) -> tuple[Value, ...] | None:
    if not isinstance(items, Table):
        return next(items.rows, None)
    if (metatable := items.meta_) is None:
        item = items[position]
    elif position != len(items.array_) or may_inherit_items(metatable):
        item = inherited_item(items, position)
    else:
        return None
    return None if item is None else (position, item)


if not TYPE_CHECKING:

    def __getattr__(name):
        raise missing_export(
            _getframe(1),
            name,
            "optimised for another intopy; transpile its source again",
        )
