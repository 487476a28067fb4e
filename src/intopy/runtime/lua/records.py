"""Constructors for tables that start out with just these fields.

    new_point = record("x", "y")        new_point(x=1, y=2)

Each is compiled for its names, which spares a dict of keywords and makes every store a
quick one. Its tables share a class, so CPython keeps their fields compactly.
"""

from __future__ import annotations

from functools import lru_cache
from sys import _getframe
from types import CodeType
from typing import Any, Final, Protocol, overload

from intopy.runtime.lua.core.values import (
    NO_ENTRIES,
    NO_ITEMS,
    Results,
    Table,
    Value,
)
from intopy.runtime.lua.library.base import setmetatable
from intopy.runtime.lua.loader.chunks import own_copy, state_of_module
from intopy.runtime.lua.metatables.setting import index_metatable_for, starting_class
from intopy.runtime.lua.operations.calls import tail_call
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.tail_calls import forwards_tail_calls

# No field's name has two underscores at each end, so none hides these.
_GLOBALS: Final = {
    "__NO_ENTRIES__": NO_ENTRIES,
    "__NO_ITEMS__": NO_ITEMS,
    "__Table__": Table,
    "__isinstance__": isinstance,
    "__new_table__": new_table,
    "__setmetatable__": setmetatable,
    "__starting_class__": starting_class,
    "__tail_call__": tail_call,
}
_RECORD: Final = """
def construct({parameters}):
    __table__ = __Record__()
    __table__.meta_ = None{filling}
    return __table__
"""
_INSTANCE: Final = """
def construct(__function__=__setmetatable__, /, *, {parameters} metatable):
    if __function__ is __setmetatable__ and (
        __kind__ := __isinstance__(metatable, __Table__)
        and metatable.hash_
        and (__watch__ := metatable.watch_)
        and __watch__.ordinary_instances
        or __starting_class__(metatable)
    ):
        __table__ = __kind__()
    else:
        return __tail_call__(__function__, __new_table__({keywords}), metatable)
    __table__.meta_ = metatable{filling}
    return __table__
"""
_BLANK: Final = """
    __table__.array_ = __NO_ITEMS__
    __table__.size_ = 0
    __table__.hash_ = __NO_ENTRIES__"""
_STORE: Final = """
    if {0} is not None:
        __table__.{0} = {0}"""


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
    """For `{name = field}`. Every name must be an identifier that is an attribute."""
    shape = state_of_module(_getframe(1)).classes.record_class(names)
    construct: RecordConstructor = _define(_RECORD, names, __Record__=shape)
    return construct


def instance(*names: str) -> InstanceConstructor:
    """For `function({name = field}, metatable)`, where that is likely `setmetatable`.

    The table then starts out in its metatable's class.
    """
    construct: InstanceConstructor = forwards_tail_calls(_define(_INSTANCE, names))
    return construct


@forwards_tail_calls
def inherit(function: Value, table: Value, /, *, parent: Value) -> Results:
    """`function(table, {__index = parent})`, where that is likely `setmetatable`."""
    if function is setmetatable and isinstance(parent, Table):
        return setmetatable(table, index_metatable_for(parent))
    return tail_call(function, table, new_table(__index=parent))


def _define(template: str, names: tuple[str, ...], **known: object) -> Any:
    namespace = _GLOBALS | known
    exec(own_copy(_compile(template, names)), namespace)
    return namespace.pop("construct")


@lru_cache(maxsize=1024)
def _compile(template: str, names: tuple[str, ...]) -> CodeType:
    text = template.format(
        parameters="".join(f"{name}, " for name in names),
        keywords=", ".join(f"{name}={name}" for name in names),
        filling=_BLANK + "".join(map(_STORE.format, names)),
    )
    return compile(text, "<string>", "exec")
