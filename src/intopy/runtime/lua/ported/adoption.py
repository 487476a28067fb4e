"""Making the typed object that a table of Lua's stands for, with all that it holds."""

from __future__ import annotations

from _thread import RLock
from collections import deque
from collections.abc import Callable
from typing import Any, Final, TypeAlias

from intopy.runtime.lua.core.values import Table, Value, true
from intopy.runtime.lua.ported.compiled import outline_of
from intopy.runtime.lua.ported.contents.base import Contents
from intopy.runtime.lua.ported.contents.containers import (
    DictContents,
    ListContents,
    SetContents,
    TupleContents,
)
from intopy.runtime.lua.ported.contents.members import layout_of
from intopy.runtime.lua.ported.contents.objects import ClassContents, instance_contents
from intopy.runtime.lua.ported.declared import ANY_NUMBER, Converter, Declared
from intopy.runtime.lua.ported.registry import PORTS
from intopy.runtime.lua.ported.views import adopt
from intopy.runtime.lua.tables.raw import own_entries, raw_length
from intopy.runtime.lua.tables.traversal import raw_pairs

Entries: TypeAlias = list[tuple[Value, Value]]

CONTAINERS: Final[dict[type, type[Contents]]] = {
    list: ListContents,
    deque: ListContents,
    tuple: TupleContents,
    dict: DictContents,
    set: SetContents,
    frozenset: SetContents,
}

_lock: Final = RLock()
# The objects that are still empty. Filling them in turn allows cycles and any depth.
_unfilled: Final[deque[tuple[Contents, Entries]]] = deque()
_undoers: Final[list[Callable[[], None]]] = []
_is_adopting = False


def fits(table: Table, declared: Declared) -> bool:
    """Whether a table has the right keys for a type, whatever its values hold."""
    origin, entries = declared.origin, own_entries(table)
    if origin in (list, deque, tuple):
        is_fixed = origin is tuple and ANY_NUMBER not in declared.arguments
        return not entries and not (
            is_fixed and raw_length(table) > len(declared.arguments)
        )
    if origin in (dict, set):
        return origin is dict or all(it is true for _, it in raw_pairs(table))
    if not isinstance(origin, type) or origin.__module__ in (
        "builtins",
        "collections.abc",
    ):
        return False
    if (cls := class_of(table)) is not None:
        return issubclass(cls, origin)
    layout = layout_of(origin)
    return (
        layout.is_record
        and not raw_length(table)
        and entries.keys() <= layout.keys.keys()
    )


def class_of(table: Table) -> type | None:
    """The ported class that is a table's metatable."""
    contents: object = None if table.meta_ is None else table.meta_.hash_
    return contents.original if isinstance(contents, ClassContents) else None


def adopted(border: Converter, table: Table, declared: Declared) -> object:
    """For a table that `fits`. If any part of it doesn't, no table is changed."""
    global _is_adopting
    with _lock:
        if _is_adopting:
            return _begin(border, table, declared)
        _is_adopting = True
        try:
            made = _begin(border, table, declared)
            while _unfilled:
                contents, entries = _unfilled.popleft()
                contents.fill(entries)
            return made
        except BaseException:
            for undo in reversed(_undoers):
                undo()
            raise
        finally:
            _unfilled.clear()
            _undoers.clear()
            _is_adopting = False


def _begin(border: Converter, table: Table, declared: Declared) -> object:
    origin = declared.origin
    entries: Entries = [*raw_pairs(table)]
    if origin in (list, deque):
        entries = [*enumerate(table.array_[1:], 1)]
    contents: Contents
    if origin is tuple:
        contents = TupleContents(_tuple_of(border, table, declared), declared, border)
        entries = []
    elif origin in CONTAINERS:
        contents = CONTAINERS[origin](origin(), declared, border)
    else:
        cls = class_of(table) or origin
        PORTS.classes.add(cls)
        # A compiled class lays out its own instances.
        allocator: Any = object if outline_of(cls.__module__) is None else cls
        contents = instance_contents(allocator.__new__(cls), layout_of(cls), border)
    _undoers.append(adopt(table, contents))
    _unfilled.append((contents, entries))
    return contents.original


def _tuple_of(border: Converter, table: Table, declared: Declared) -> object:
    is_fixed = ANY_NUMBER not in declared.arguments
    items = table.array_[1:]
    items += [None] * (len(declared.arguments) - len(items) if is_fixed else 0)
    return tuple(
        border.inward(item, declared.item(index)) for index, item in enumerate(items)
    )
