"""`runtime.lua.current` for compiled modules, which have no frame to find `_ENV` by.

Every port's `_ENV` is the default state's table of globals.
"""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.values import Function, Value, is_special
from intopy.runtime.lua.current import Library
from intopy.runtime.lua.operations.calls import call, callee
from intopy.runtime.lua.operations.indexing import index
from intopy.runtime.lua.startup.opening import default_state

_GLOBALS: Final = default_state().globals


def _library(title: str) -> Library:
    class Current:
        def __getattribute__(self, name: str) -> Function:
            if is_special(name):
                found: Function = object.__getattribute__(self, name)
                return found
            return callee(index(_GLOBALS[title], name))

    return Current()


def type_of(value: Value) -> Value:
    """The first result of `type(value)`."""
    return call(_GLOBALS["type"], value)


coroutine: Final = _library("coroutine")
io: Final = _library("io")
math: Final = _library("math")
os: Final = _library("os")
string: Final = _library("string")
table: Final = _library("table")
utf8: Final = _library("utf8")
