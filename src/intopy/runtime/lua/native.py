"""What generated code calls for the tables that are Python's lists, dicts and objects.

A helper that takes None for a container fails on it as Lua's operation would on nil.
Stored files depend on every name here.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar, cast, dataclass_transform

from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import NativeRecord
from intopy.runtime.lua.helpers.access import fields
from intopy.runtime.lua.helpers.value_loops import each_value
from intopy.runtime.lua.library.sequences import insert
from intopy.runtime.lua.operations.loops import ipairs
from intopy.runtime.lua.operations.operators import length
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.traversal import MANY_ENTRIES, raw_pairs

T = TypeVar("T")

# Indexing it raises Lua's error, so it may stand in for any container until then.
_NIL: Any = fields(None)


@dataclass_transform(eq_default=False)
class Record(NativeRecord):
    """Gives a class a dataclass's `__init__`. Like a table, it equals only itself."""

    def __init_subclass__(cls) -> None:
        from dataclasses import make_dataclass  # Optimised code never needs it.

        # `dataclass` would look for the class's module, which `require` doesn't list.
        specifications: list[Any] = [
            (name, object, vars(cls)[name]) if name in vars(cls) else (name, object)
            for name in cls.__annotations__
        ]
        model = make_dataclass(cls.__name__, specifications, repr=False, eq=False)
        for name in vars(cls).keys() & cls.__annotations__:
            # CPython reads an attribute slowly if its class has one of the same name.
            delattr(cls, name)
        setattr(cls, "__init__", vars(model)["__init__"])  # noqa: B010

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(vars(self))})"


def slotted_record(name: str, *attributes: str) -> type[NativeRecord]:
    """For optimised code, which makes an empty object and then sets each attribute."""
    return type(name, (NativeRecord,), {"__slots__": attributes})


def filled(record: NativeRecord, /, **attributes: object) -> NativeRecord:
    for name, value in attributes.items():
        setattr(record, name, value)
    return record


def present(table: T | None, kind: type[T] | None = None) -> T:
    """The table, or for nil what fails when indexed. `kind` is for type checkers."""
    found: T = _NIL if table is None else table
    return found


def item_at(items: list[T] | None, key: int) -> T | None:
    if items is None:
        return present(items)[key]
    return items[key - 1] if 0 < key <= len(items) else None


def count_items(items: list[T] | None) -> int:
    if items is None:
        length(None)
    return len(present(items))


def items_in(items: list[T] | None) -> Iterable[T]:
    """The values of `ipairs(items)`."""
    failing: Any = items is None and each_value(ipairs, None)
    return failing if items is None else items


def insert_item(items: list[T] | None, item: T | None) -> None:
    """`table.insert(items, item)`."""
    if items is None:
        insert(None, None)
    elif item is not None:
        items.append(item)


def put_item(items: list[T] | None, key: int, item: T) -> None:
    """For a key that is at most one past the end."""
    if items is not None and key > len(items):
        items.append(item)
    else:
        present(items)[key - 1] = item


def remove_last(items: list[T]) -> T | None:
    return items.pop() if items else None


def remove_first(items: list[T]) -> T | None:
    return items.pop(0) if items else None


def join_items(items: Iterable[object], separator: str) -> str:
    """`table.concat`, for strings and numbers."""
    format_number = current_state().version.format_number
    pieces = [format_number(it) if type(it) is float else f"{it}" for it in items]
    return separator.join(pieces)


def entry_at(entries: dict[str, T] | None, key: str) -> T | None:
    return present(entries)[key] if entries is None else entries.get(key)


def put_entry(entries: dict[str, T] | None, key: str, value: T | None) -> None:
    if entries is None:
        _NIL[key] = None
    elif value is None:
        entries.pop(key, None)
    else:
        entries[key] = value


def entries_in(entries: dict[str, T]) -> Iterator[tuple[str, T]]:
    """The rows of `pairs(entries)`, for a loop that may change the dict."""
    if len(entries) > MANY_ENTRIES:
        # A table's walk lists only as many keys as a loop that ends early may need.
        table: Any = new_table()
        table.hash_, table.cursor_, table.watch_ = entries, None, None
        return cast("Iterator[tuple[str, T]]", raw_pairs(table))
    return _remaining(entries)


def _remaining(entries: dict[str, T]) -> Iterator[tuple[str, T]]:
    for key in [*entries]:
        if (value := entries.get(key)) is not None:
            yield key, value
