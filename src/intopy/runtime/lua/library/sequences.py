"""The `table` library, but for `sort`.

A table whose `size_` is not 0 has no `__len` or `__newindex`, and no hole that
`__index` could fill, so its array can be used as a list.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, TypeAlias

from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state, metamethod
from intopy.runtime.lua.core.values import (
    MAX_INTEGER,
    NO_ENTRIES,
    NO_ITEMS,
    Results,
    StandIn,
    Table,
    Userdata,
    Value,
    type_name,
    wrap,
)
from intopy.runtime.lua.library.strings.basics import FEW_RESULTS
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    as_parameter,
    check_integer,
    check_string,
    check_table,
    to_integer,
    type_error,
)
from intopy.runtime.lua.operations.indexing import index, store
from intopy.runtime.lua.operations.operators import CONCATENABLE, length, running_length
from intopy.runtime.lua.tables.raw import raw_append, raw_get, raw_set, replace_array

__all__ = ["concat", "insert", "move", "pack", "remove", "unpack"]

# With this in its metatable, a table stands for another, and is never used raw.
FORWARDS_KEY: Final = "__forwards"
FORWARDS: Final = Userdata()

Getter: TypeAlias = Callable[[Value, Value], Value]
Setter: TypeAlias = Callable[[Value, Value, Value], None]


def _check_like_table(value: Value, position: int, *events: str) -> None:
    if not isinstance(value, Table) and (
        current_state().version.has_raw_sequences
        or not all(_has_event(value, event) for event in events)
    ):
        raise type_error(position, "table", value)


def _has_event(value: Value, event: str) -> bool:
    is_own = event == "__len" and type(value) is str
    return metamethod(value, event) is not None or (
        is_own and current_state().version.measures_unpacked
    )


def _forwards(value: Value) -> bool:
    return metamethod(value, FORWARDS_KEY) is FORWARDS


def accessors(table: Value) -> tuple[Getter, Setter]:
    """How this library reads and stores the items of a value."""
    if isinstance(table, Table) and table.meta_ is None:
        return index, store
    if current_state().version.has_raw_sequences and not _forwards(table):
        return _raw_item, _store_raw_item
    return index, store


def _raw_item(table: Value, key: Value) -> Value:
    return raw_get(check_table(table, 1), key)


def _store_raw_item(table: Value, key: Value, item: Value) -> None:
    raw_set(check_table(table, 1), key, item)


def _integer_length(value: Value) -> int:
    if isinstance(value, Table) and value.meta_ is None:
        return len(value.array_) - 1
    size = length(value) if _forwards(value) else running_length(value)
    integer = size if type(size) is int else to_integer(size)
    if integer is None:
        raise library_error("object length is not an integer")
    return integer


def writable_length(table: Value) -> int:
    """The length of a first argument that will be read and written."""
    if not isinstance(table, Table):
        _check_like_table(table, 1, "__index", "__newindex", "__len")
    return _integer_length(table)


@builtin
def insert(
    table: Value = MISSING,
    second: Value = MISSING,
    third: Value = MISSING,
    *surplus: Value,
) -> tuple[()]:
    if isinstance(table, Table) and second is not None and second is not MISSING:
        size = table.size_
        if size and size + 2 not in table.hash_:
            if third is MISSING:
                table.array_.append(second)
                table.size_ = size + 1
                return ()
            is_one_value = third is not None and not surplus
            if is_one_value and type(second) is int and 0 < second <= size + 1:
                table.array_.insert(second, third)
                table.size_ = size + 1
                return ()
        elif third is MISSING and table.meta_ is None:
            if table.array_ is NO_ITEMS and not table.hash_:
                table.array_ = [None, second]
                table.size_ = 1
            else:
                raw_append(table, second)
            return ()
    end = wrap(writable_length(table) + 1)
    get, put = accessors(table)
    if second is MISSING or surplus:
        raise library_error("wrong number of arguments to 'insert'")
    if third is MISSING:
        put(table, end, second)
        return ()
    position = check_integer(second, 2)
    is_outside = _unsigned(position - 1) >= _unsigned(end)
    if is_outside and current_state().version.checks_positions:
        raise argument_error(2, "position out of bounds")
    for target in range(end, position, -1):
        if target == end - 1 and (items := _holding(table, position, target)):
            items[position + 1 : end] = items[position:target]
            break
        put(table, target, get(table, target - 1))
    put(table, position, third)
    return ()


@builtin
def remove(table: Value = MISSING, position: Value = None, *_: Value) -> Value:
    if isinstance(table, Table) and (size := table.size_):
        if position is None:
            if (items := table.array_)[size - 1] is not None:
                table.size_ = size - 1
                return items.pop()
            position = size
        if type(position) is int and 0 < position <= size:
            items = table.array_
            removed = items.pop(position)
            table.size_ = size - 1
            if size > 1 and (items[-1] is None or items[1] is None):
                replace_array(table, items)
            return removed
    size = writable_length(as_parameter(table) if table is MISSING else table)
    position = size if position is None else check_integer(position, 2)
    if not 0 < position <= size and not current_state().version.checks_positions:
        return None
    if position != size and _unsigned(position - 1) > _unsigned(size):
        culprit = 1 if current_state().version.blames_table_for_removal else 2
        raise argument_error(culprit, "position out of bounds")
    get, put = accessors(table)
    removed = get(table, position)
    if items := _holding(table, position, size):
        items[position:size] = items[position + 1 : size + 1]
    else:
        for target in range(position, size):
            put(table, target, get(table, target + 1))
    put(table, max(position, size), None)
    return removed


def _holding(table: Value, first: int, last: int) -> list[Value]:
    """The array if it has a value for each of these keys, so no metamethod applies."""
    if isinstance(table, Table) and 0 < first < last < len(items := table.array_):
        return [] if None in items[first : last + 1] else items
    return []


def _unsigned(integer: int) -> int:
    return integer & 0xFFFF_FFFF_FFFF_FFFF


@builtin
def concat(
    table: Value = MISSING,
    separator: Value = None,
    first: Value = None,
    last: Value = None,
    *_: Value,
) -> str:
    if not isinstance(table, Table):
        version = current_state().version
        if separator is not None and not version.checks_arguments_in_order:
            check_string(separator, 2)
        _check_like_table(table, 1, "__index", "__len")
        size = _integer_length(table)
    else:
        size = table.size_ or _integer_length(table)
    if type(separator) is not str:
        separator = "" if separator is None else check_string(separator, 2)
    if type(first) is not int:
        first = 1 if first is None else check_integer(first, 3)
    if type(last) is not int:
        last = size if last is None else check_integer(last, 4)
    if last < first:
        return ""
    if isinstance(table, Table) and first > 0 and last < len(table.array_):
        items = table.array_[first : last + 1]
        if type(items[0]) is str:
            try:
                return separator.join(items)  # type: ignore[arg-type]  # join checks
            except TypeError:
                pass
        format_number = current_state().version.format_number
        pieces = [
            format_number(item) if type(item) is float else f"{item}"
            for item in items
            if type(item) in CONCATENABLE
        ]
        if len(pieces) == len(items):
            return separator.join(pieces)
    get, keys = accessors(table)[0], range(first, last + 1)
    return separator.join([_piece(get(table, key), key) for key in keys])


def _piece(item: Value, key: int) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, (int, float)):
        return current_state().version.format_number(item)
    raise library_error(
        f"invalid value ({type_name(item)}) at index {key} in table for 'concat'"
    )


@builtin
def pack(*items: Value) -> Table:
    packed = current_state().classes.packed
    table = packed()
    table.array_ = [None, *items]
    table.hash_ = NO_ENTRIES
    table.meta_ = None
    table.n = table.size_ = len(items)
    if not items or items[0] is None or items[-1] is None:
        replace_array(table, table.array_)
    return table


@builtin
def unpack(
    table: Value = MISSING, first: Value = None, last: Value = None, *_: Value
) -> Results:
    size = table.size_ if isinstance(table, Table) else 0
    if first is None and last is None and size > 1 and size < FEW_RESULTS:
        return tuple(table.array_[1 : size + 1])  # type: ignore[union-attr]
    if not size and not (isinstance(table, Table) and table.meta_ is None):
        version = current_state().version
        if version.has_raw_sequences:
            check_table(table, 1)
        elif version.measures_unpacked:
            _check_like_table(table, 1, "__index", "__len")
            length = _integer_length(table)
            last = length if last is None else last
        table = None if table is MISSING else table
    if type(first) is not int:
        first = 1 if first is None else check_integer(first, 2)
    if type(last) is not int:
        last = (
            size or _integer_length(table) if last is None else check_integer(last, 3)
        )
    if (
        last - first >= FEW_RESULTS
        and last - first + 1 >= current_state().version.max_results
    ):
        raise library_error("too many results to unpack")
    if 0 < first < last <= size:
        return tuple(table.array_[first : last + 1])  # type: ignore[union-attr]
    get = accessors(table)[0]
    if first == last:
        return get(table, first)
    return tuple([get(table, key) for key in range(first, last + 1)])


@builtin
def move(
    source: Value = MISSING,
    first: Value = MISSING,
    last: Value = MISSING,
    start: Value = MISSING,
    target: Value = None,
    *_: Value,
) -> Value:
    if not (type(first) is int and type(last) is int and type(start) is int):
        first, last = check_integer(first, 2), check_integer(last, 3)
        start = check_integer(start, 4)
    position = 5
    if target is None:
        target, position = source, 1
    if not (isinstance(source, Table) and isinstance(target, Table)):
        _check_like_table(source, 1, "__index")
        _check_like_table(target, position, "__newindex")
    elif 0 < first <= last <= source.size_ and target.meta_ is None:
        items, end = target.array_, start + last - first + 1
        if 0 < start <= len(items) and not (
            (entries := target.hash_)
            and any(map(entries.__contains__, range(len(items), end)))
        ):
            if items is NO_ITEMS:
                items = target.array_ = [None]
            items[start:end] = source.array_[first : last + 1]
            if entries or items[1] is None or items[-1] is None:
                replace_array(target, items)
            else:
                target.size_ = len(items) - 1
            return target
    if last < first:
        return target
    if last - first >= MAX_INTEGER:
        raise argument_error(3, "too many elements to move")
    if start + last - first > MAX_INTEGER:
        raise argument_error(4, "destination wrap around")
    keys = range(first, last + 1)
    if first < start <= last and source == target:
        is_ported = isinstance(source, StandIn) and source.meta_ is None
        if is_ported and source is target and (items := _holding(source, first, last)):
            # Moving the last item first would leave a gap, which a list can't have.
            items[start:] = items[first : last + 1]
            return target
        keys = keys[::-1]
    get, put = accessors(source)[0], accessors(target)[1]
    for key in keys:
        put(target, key - first + start, get(source, key))
    return target
