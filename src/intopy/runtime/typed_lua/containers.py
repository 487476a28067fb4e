"""Lua's rules for lists, dicts and sets, where Python's may not agree."""

from __future__ import annotations

import sys
from collections.abc import (
    Callable,
    Container,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from itertools import count
from math import isnan
from types import MethodType
from typing import TypeVar

from intopy.runtime.typed_lua.public_errors import PortError

T = TypeVar("T")
Key = TypeVar("Key")
Filled = TypeVar("Filled")


class DefaultTable(dict[Key, T]):
    """A dict whose subscripts ask a function for what is missing, as `__index` does."""

    # With its own method, a miss costs one call rather than two.
    __slots__ = ("__missing__",)

    def __init__(
        self, entries: dict[Key, T], default: Callable[[dict[Key, T], Key], T]
    ) -> None:
        super().__init__(entries)
        self.__missing__ = MethodType(default, self)


class UniqueList(list[T]):
    """A list that equals only itself, so that it can be a key."""

    __slots__ = ()
    __eq__, __ne__ = object.__eq__, object.__ne__
    __hash__ = object.__hash__  # type: ignore[assignment]


def padded(count: int, values: Sequence[T]) -> tuple[T | None, ...]:
    """Just so many values, with None for each that is missing."""
    return (*values[:count], *(None,) * (count - len(values)))


def with_items(record: Filled, items: Iterable[object]) -> Filled:
    """Fills a new dataclass that extends a list, set or dict."""
    if isinstance(record, list):
        record.extend(items)
    elif isinstance(record, set):
        record.update(set(items))
    elif isinstance(record, dict) and isinstance(items, dict):
        record.update(items)
    return record


def _whole(key: object) -> int:
    """0 for a key that no list has."""
    if type(key) is float:
        # In a build, `is_integer` would be a call by name.
        return whole if 0.0 < key < 1e18 and float(whole := int(key)) == key else 0
    return key if type(key) is int else 0


def offset(key: object) -> int:
    """Python's index for a key. It is out of range for a key below 1."""
    position = key if type(key) is int else _whole(key)
    return position - 1 if position > 0 else sys.maxsize


def item(items: Sequence[T], key: object) -> T | None:
    position = key if type(key) is int else _whole(key)
    return items[position - 1] if 0 < position <= len(items) else None


def put(items: list[T], key: object, value: T | None) -> None:
    """`items[key] = value`, which raises if that would leave a gap."""
    position, size = key if type(key) is int else _whole(key), len(items)
    if value is not None:
        if position == size + 1:
            return items.append(value)
        if 0 < position <= size:
            items[position - 1] = value
            return None
    elif position > size or key == 0:
        return None
    elif position == size > 0:
        del items[-1]
        return None
    raise PortError(f"a list of {size} can't take {value!r} at key {key!r}")


def pop(items: list[T], position: int | None = None) -> T | None:
    """`table.remove`."""
    if position is None or position == len(items):
        return items.pop() if items else None
    return None if position == len(items) + 1 else items.pop(offset(position))


def insert(items: list[T], position: int, value: T) -> None:
    """`table.insert`. Python's would take any position."""
    if not 0 < position <= len(items) + 1:
        raise PortError(f"a list of {len(items)} has no position {position}")
    items.insert(position - 1, value)


def section(items: Sequence[T], first: int, last: int) -> list[T]:
    """From one position to another. A slice would leave out those that are missing."""
    if first > last:
        return []
    if first < 1 or last > len(items):
        raise PortError(f"a list of {len(items)} has no items {first} to {last}")
    part = items[first - 1 : last]
    return part if isinstance(part, list) else [*part]


def move(
    source: Sequence[T], first: int, last: int, position: int, target: list[T]
) -> list[T]:
    """`table.move`, which raises if that would leave a gap."""
    if part := section(source, first, last):
        if not 0 < position <= len(target) + 1:
            raise PortError(f"a list of {len(target)} has no position {position}")
        target[position - 1 : position - 1 + len(part)] = part
    return target


def each_position(entries: Mapping[Key, T]) -> Iterator[tuple[int, T]]:
    """`ipairs` of a dict."""
    for position in count(1):
        if (value := lookup(entries, position)) is None:
            return
        yield position, value


def table_key(key: Key | None) -> Key | int:
    """As a table keeps a key that may be a float."""
    if key is None:
        raise PortError("table index is nil")
    if not isinstance(key, float):
        return key
    if isnan(key):
        raise PortError("table index is NaN")
    return int(key) if key.is_integer() and -(2.0**63) <= key < 2.0**63 else key


def contains(keys: Container[object], key: object) -> bool:
    """For a key of any type. Python takes True for 1, and can't hash a list."""
    if not isinstance(key, Hashable) or key not in keys:
        return False
    if isinstance(key, (int, float)) and key in (0, 1):
        # The keys of one table are never both booleans and numbers.
        has_booleans = any(type(each) is bool for each in keys)  # type: ignore[attr-defined]
        return has_booleans == (type(key) is bool)
    return True


def lookup(entries: Mapping[Key, T], key: object) -> T | None:
    is_plain = type(key) is str or (type(key) is int and key > 1)
    is_found = key in entries if is_plain else contains(entries, key)
    return entries[key] if is_found else None  # type: ignore[index]


def last_position(keys: Iterable[int]) -> int:
    """`#table`, which raises if a gap leaves Lua a choice of results."""
    positions = [key for key in keys if key > 0]
    if max(positions, default=0) != len(positions):
        raise PortError("a table with gaps has no one length")
    return len(positions)


def live_keys(keys: set[Key] | dict[Key, T]) -> Iterator[Key]:
    """For a loop that may remove entries."""
    return filter(keys.__contains__, [*keys])


def live_items(entries: dict[Key, T]) -> Iterator[tuple[Key, T]]:
    for key in [*entries]:
        if key in entries:
            yield key, entries[key]


def live_members(keys: set[Key]) -> Iterator[tuple[Key, bool]]:
    for key in [*keys]:
        if key in keys:
            yield key, True


def up_to_nil(items: list[T | None]) -> list[T]:
    """For a constructor of which only the last item may be nil."""
    return [each for each in items if each is not None]


def without_nils(entries: dict[Key, T | None]) -> dict[Key, T]:
    return {key: value for key, value in entries.items() if value is not None}
