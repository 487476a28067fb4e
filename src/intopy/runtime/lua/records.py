"""Constructors for tables that start out with just these fields, for readable code.

    new_point = record("x", "y")        new_point(x=1, y=2)

The tables of one constructor share a class, so CPython keeps their fields compactly.
A constructor of few fields is a function below with its placeholders renamed to those
fields. That spares a dict of keywords, and lets CPython specialise each store.
"""

from __future__ import annotations

from collections.abc import Callable
from sys import _getframe
from typing import Any, Final, Protocol, overload

from intopy.runtime.lua.core.values import (
    NO_ENTRIES,
    NO_ITEMS,
    Results,
    Table,
    Value,
)
from intopy.runtime.lua.library.base import setmetatable
from intopy.runtime.lua.loader.chunks import state_of_module
from intopy.runtime.lua.metatables.setting import index_metatable_for, starting_class
from intopy.runtime.lua.operations.calls import tail_call
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.tail_calls import forwards_tail_calls

_PLACEHOLDERS: Final = ("f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8")


class RecordConstructor(Protocol):
    def __call__(self, /, **fields: Value) -> Table: ...


class InstanceConstructor(Protocol):
    @overload
    def __call__(self, /, *, metatable: Value, **fields: Value) -> Table: ...
    @overload
    def __call__(
        self, function: Value, /, *, metatable: Value, **fields: Value
    ) -> Results: ...


def record(*names: str) -> RecordConstructor:
    """For `{name = field}`. Every name must pass `is_attribute`."""
    kind = state_of_module(_getframe(1)).classes.record_class(names)

    def few_fields(
        f1: Value = None,
        f2: Value = None,
        f3: Value = None,
        f4: Value = None,
        f5: Value = None,
        f6: Value = None,
        f7: Value = None,
        f8: Value = None,
    ) -> Table:
        table = kind()
        table.meta_ = None
        table.array_ = NO_ITEMS
        table.size_ = 0
        table.hash_ = NO_ENTRIES
        if f1 is not None:
            table.f1 = f1
        if f2 is not None:
            table.f2 = f2
        if f3 is not None:
            table.f3 = f3
        if f4 is not None:
            table.f4 = f4
        if f5 is not None:
            table.f5 = f5
        if f6 is not None:
            table.f6 = f6
        if f7 is not None:
            table.f7 = f7
        if f8 is not None:
            table.f8 = f8
        return table

    def many_fields(**fields: Value) -> Table:
        return _filled(kind(), None, fields)

    if len(names) > len(_PLACEHOLDERS):
        return many_fields
    construct: RecordConstructor = _specialised(few_fields, names)
    return construct


def instance(*names: str) -> InstanceConstructor:
    """For `function({name = field}, metatable)`, where that is likely `setmetatable`.

    The table then starts out in its metatable's class.
    """

    def few_fields(
        function: Value = setmetatable,
        /,
        f1: Value = None,
        f2: Value = None,
        f3: Value = None,
        f4: Value = None,
        f5: Value = None,
        f6: Value = None,
        f7: Value = None,
        f8: Value = None,
        metatable: Any = None,
    ) -> Results:
        if function is not setmetatable or not (
            kind := isinstance(metatable, Table)
            and metatable.hash_
            and (cache := metatable.watch_)
            and cache.ordinary_instances
            or starting_class(metatable)
        ):
            fields = zip(names, (f1, f2, f3, f4, f5, f6, f7, f8), strict=False)
            return tail_call(function, new_table(**dict(fields)), metatable)
        table = kind()
        table.meta_ = metatable
        table.array_ = NO_ITEMS
        table.size_ = 0
        table.hash_ = NO_ENTRIES
        if f1 is not None:
            table.f1 = f1
        if f2 is not None:
            table.f2 = f2
        if f3 is not None:
            table.f3 = f3
        if f4 is not None:
            table.f4 = f4
        if f5 is not None:
            table.f5 = f5
        if f6 is not None:
            table.f6 = f6
        if f7 is not None:
            table.f7 = f7
        if f8 is not None:
            table.f8 = f8
        return table

    construct: Any = _instance_of_many_fields
    if len(names) <= len(_PLACEHOLDERS):
        construct = forwards_tail_calls(_specialised(few_fields, names))
    return construct  # type: ignore[no-any-return]


@forwards_tail_calls
def _instance_of_many_fields(
    function: Value = setmetatable, /, *, metatable: Any, **fields: Value
) -> Results:
    if function is setmetatable and (
        kind := isinstance(metatable, Table)
        and metatable.hash_
        and (cache := metatable.watch_)
        and cache.ordinary_instances
        or starting_class(metatable)
    ):
        return _filled(kind(), metatable, fields)
    return tail_call(function, new_table(**fields), metatable)


@forwards_tail_calls
def inherit(function: Value, table: Value, /, *, parent: Value) -> Results:
    """`function(table, {__index = parent})`, where that is likely `setmetatable`."""
    if function is setmetatable and isinstance(parent, Table):
        return setmetatable(table, index_metatable_for(parent))
    return tail_call(function, table, new_table(__index=parent))


def _filled(table: Table, metatable: Table | None, fields: dict[str, Value]) -> Table:
    table.meta_ = metatable
    table.array_ = NO_ITEMS
    table.size_ = 0
    table.hash_ = NO_ENTRIES
    for name, value in fields.items():
        if value is not None:
            setattr(table, name, value)
    return table


def _specialised(function: Callable[..., object], names: tuple[str, ...]) -> Any:
    """Renames the placeholders, both as parameters and as attributes."""
    code = function.__code__
    # No field's name has two underscores at each end, so none clashes with these.
    hidden = {name: f"__{name}__" for name in code.co_varnames if name != "metatable"}
    fields = dict(zip(_PLACEHOLDERS, names, strict=False))
    function.__code__ = code.replace(
        co_varnames=tuple(
            fields.get(it) or hidden.get(it, it) for it in code.co_varnames
        ),
        co_names=tuple(fields.get(it, it) for it in code.co_names),
    )
    return function
