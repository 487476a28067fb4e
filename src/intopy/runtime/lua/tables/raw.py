"""Reading and storing a table's own contents, with no metamethods.

Keys 1 to n are in the list `array_`, from index 1, and all others in the dict `hash_`.
Generated code uses the list directly up to `size_`, which is 0 whenever an access needs
more care, as for a hole under a metatable.
"""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.errors import fault
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import (
    NO_ENTRIES,
    NO_ITEMS,
    Table,
    Value,
    exact_integer,
)
from intopy.runtime.typed_lua.doubles import simplest
from intopy.runtime.typed_lua.public_errors import PortError

# Bypasses the `__setattr__` of tables whose stores are intercepted.
set_slot: Final = object.__setattr__
SHORT_ARRAY: Final = 32
# No shorter run of keys moves between the array and the hash.
LONG_RUN: Final = 64
# The globals that a port has made variables of, each with the table that lacks it.
RESERVED: Final[dict[str, Table]] = {}


def own_entries(table: Table) -> dict[Value, Value]:
    """The dict that holds every key outside the array."""
    entries = table.hash_
    if entries is NO_ENTRIES:
        # CPython 3.11 reads attributes slowly from a dict that shares its keys.
        # Neither a copy nor one that has been cleared does.
        if entries := table.__dict__:  # type: ignore[assignment]  # for any key
            entries = table.__dict__ = {**entries}  # type: ignore[assignment]  # too
        else:
            entries.clear()
        table.hash_ = entries
        table.cursor_ = table.watch_ = None
    return entries


def check_unreserved(table: Value, key: Value) -> None:
    if type(key) is str and key in RESERVED and RESERVED[key] is table:
        raise PortError(f"the global '{key}' is now a variable of a ported module")


def raw_get(table: Table, key: Value) -> Value:
    if type(key) is int:
        if 0 < key < len(table.array_):
            return table.array_[key]
    elif type(key) is str:
        return own_entries(table).get(key)
    elif type(key) is float and key.is_integer():
        return raw_get(table, int(key))
    return table.hash_.get(key)


def raw_length(table: Table) -> int:
    return len(table.array_) - 1


def entry(key: Value, value: Value) -> tuple[Value, Value]:
    """A constructor's field, whose key is checked before the next is evaluated."""
    _check_key(key)
    return key, value


def _check_key(key: Value) -> None:
    if key is None or (type(key) is float and key != key):
        raise fault(f"table index is {'nil' if key is None else 'NaN'}")


def _becomes_int(key: float) -> bool:
    """Whether `next` is to give an `int` for a key that is a whole number."""
    version = current_state().version
    if version.has_integers or not (key or version.keeps_minus_zero_keys):
        return True
    return type(simplest(key)) is int


def raw_set(table: Table, key: Value, value: Value) -> None:
    if type(key) is float:
        _check_key(key)
        integer = exact_integer(key)
        if integer is not None and (0 < integer < 0x3FFF_FFFF or _becomes_int(key)):
            key = integer
    if type(key) is int:
        length = len(table.array_)
        if 0 < key < length:
            return replace_item(table, key, value)
        if key == length:
            return None if value is None else raw_append(table, value)
    elif key is None:
        _check_key(key)
    entries = own_entries(table)
    if value is not None:
        if entries.get(key) is value:
            return None
        entries[key] = value
    elif key not in entries:
        return None
    else:
        cursor = table.cursor_
        if cursor is not None and not isinstance(cursor, list):
            cursor.forget(key)
        del entries[key]
    if table.watch_ is not None:
        table.watch_.changed(key)
    return None


def raw_append(table: Table, value: Value) -> None:
    """Stores a value that is not nil at `#table + 1`."""
    items = table.array_
    if items is NO_ITEMS:
        if 2 not in table.hash_:
            table.array_ = [None, value]
            table.size_ = 1
            return
        items = table.array_ = [None]
    items.append(value)
    is_plain = table.size_ or len(items) == 2
    if len(items) in table.hash_:
        _pull_items_from_hash(table)
    if is_plain:
        table.size_ = len(items) - 1
    elif len(items) >= LONG_RUN and len(items) & (len(items) - 1) == 0:
        # A table used as a stack may pass this length again and again, so the length at
        # which holes were last counted is kept.
        if getattr(table, "__counted__", 0) != len(items) and _proves_sparse(table):
            _move_array_to_hash(table)
        elif table.meta_ is None:
            replace_array(table, items)


def replace_array(table: Table, items: list[Value]) -> None:
    """Makes a list the table's array, or settles the array after a change in place.

    Index 0 must hold None, and the hash no key that the list covers.
    """
    while len(items) > 1 and items[-1] is None:
        items.pop()
    table.array_ = items
    if len(items) in table.hash_:
        _pull_items_from_hash(table)
    needs_checks = len(items) == 1 or items[1] is None
    if not needs_checks and table.meta_ is not None:
        needs_checks = items.count(None) > 1
    table.size_ = 0 if needs_checks else len(items) - 1


def reconsider_array(table: Table) -> None:
    """Lets generated code use the array directly again, if it may.

    Under a metatable that takes a search for holes. A long array waits for it until
    slow accesses have cost as much, so each takes constant amortised time.
    """
    items = table.array_
    if table.meta_ is None or len(items) <= SHORT_ARRAY:
        return replace_array(table, items)
    state = current_state()
    state.search_credit += SHORT_ARRAY
    if state.search_credit < len(items):
        table.size_ = 0
        return None
    state.search_credit = 0
    return replace_array(table, items)


def replace_item(table: Table, index: int, value: Value) -> None:
    items = table.array_
    items[index] = value
    if value is not None:
        if index == 1 and table.meta_ is None:
            table.size_ = len(items) - 1
    elif index == len(items) - 1:
        while len(items) > 1 and items[-1] is None:
            items.pop()
        table.size_ = table.size_ and len(items) - 1
    elif index == 1 or table.meta_ is not None:
        # A hole must reach `__index`; one at the front may be a queue's.
        table.size_ = 0
    elif len(items) >= LONG_RUN and _has_grown_sparse(table):
        # The next new key will move the items. A walk may be clearing them now.
        table.size_ = 0


def gather_from_two(table: Table) -> None:
    """Moves a run of keys that starts at 2, as a sieve's does, to the array."""
    if len(table.array_) == 1 and all(
        map(table.hash_.__contains__, range(2, LONG_RUN))
    ):
        table.array_ = [None, None]
        _pull_items_from_hash(table)
        table.size_ = len(table.array_) - 1


def _pull_items_from_hash(table: Table) -> None:
    items, entries, cursor = table.array_, table.hash_, table.cursor_
    while len(items) in entries:
        if cursor is not None and not isinstance(cursor, list):
            cursor.forget(len(items))
        items.append(entries.pop(len(items)))


def _has_grown_sparse(table: Table) -> bool:
    """Whether it has doubled and is mostly holes. A board or sieve keeps its length."""
    length = len(table.array_)
    if not (earlier := getattr(table, "__counted__", 0)):
        earlier = table.__counted__ = length
    return length >= 2 * earlier and _proves_sparse(table)


def _proves_sparse(table: Table) -> bool:
    items = table.array_
    table.__counted__ = len(items)
    return items.count(None) * 2 > len(items)


def _move_array_to_hash(table: Table) -> None:
    """Moves items to the hash, or a table that gains and loses keys would only grow."""
    items = table.array_
    live = {index: item for index, item in enumerate(items) if item is not None}
    own_entries(table).update(live.items())
    table.array_ = NO_ITEMS
    table.__counted__ = 0
    if 1 in live:
        replace_array(table, [None])
