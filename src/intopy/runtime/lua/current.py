"""The library tables for readable code that can't prove them unchanged.

Any code may replace `table` or `table.insert`, so each use looks both up in the calling
module's `_ENV`. Stored files depend on every public name here.
"""

from __future__ import annotations

from collections.abc import Callable
from sys import _getframe
from types import FrameType
from typing import Final, Protocol

from intopy.runtime.lua.core.errors import describe_type, fault
from intopy.runtime.lua.core.state import metamethod
from intopy.runtime.lua.core.values import Function, Table, Value
from intopy.runtime.lua.helpers.access import View
from intopy.runtime.lua.operations.calls import callee, first
from intopy.runtime.lua.operations.indexing import index


class Library(Protocol):
    """Its attributes are a global table's fields, ready to call."""

    def __getattribute__(self, name: str) -> Function: ...


def _global(environment: Table, name: str) -> Value:
    if type(environment) is View and metamethod(environment.meta_, "__index") is None:
        # `_ENV` is no table. The caller's site doesn't name it, so the message is made
        # here.
        kind = describe_type(environment.meta_)
        raise fault(f"attempt to index a {kind} value (upvalue '_ENV')")
    return environment[name]


def _of_module(frame: FrameType) -> Table:
    environment: Table = frame.f_globals["_ENV"]
    return environment


def make_library(
    title: str, key: str = "_ENV", find: Callable[[FrameType], Table] = _of_module
) -> Library:
    """The caller's globals are its module's `key`, or failing that what `find` says."""

    class Current:
        def __getattribute__(self, name: str) -> Function:
            try:
                held = _getframe(1).f_globals[key].hash_[title].hash_[name]
                if callable(held):
                    return held  # type: ignore[no-any-return]
            except (KeyError, AttributeError):
                pass
            if name[0] == "_":
                # Such as `__class__`, which Python's own tools ask for.
                found: Function = object.__getattribute__(self, name)
                return found
            return callee(index(_global(find(_getframe(1)), title), name))

    return Current()


def type_of(value: Value) -> Value:
    """The first result of `type(value)`."""
    environment: Table = _getframe(1).f_globals["_ENV"]
    function = environment.hash_.get("type")
    if not callable(function):
        function = callee(_global(environment, "type"))
    result = function(value)
    return result if type(result) is str else first(result)


bit: Final = make_library("bit")
bit32: Final = make_library("bit32")
coroutine: Final = make_library("coroutine")
io: Final = make_library("io")
jit: Final = make_library("jit")
math: Final = make_library("math")
os: Final = make_library("os")
string: Final = make_library("string")
table: Final = make_library("table")
utf8: Final = make_library("utf8")
