"""`runtime.lua.current` for compiled modules, which have no frame to find `_ENV` by.

Every port's `_ENV` is the default state's table of globals.
"""

from __future__ import annotations

from intopy.runtime.lua.core.state import DEFAULT_STATE
from intopy.runtime.lua.core.values import Function, Value, is_special
from intopy.runtime.lua.current import Library
from intopy.runtime.lua.operations.calls import call, callee
from intopy.runtime.lua.operations.indexing import index


def __getattr__(title: str) -> Library:
    """The library table of any name."""

    class Current:
        def __getattribute__(self, name: str) -> Function:
            if is_special(name):
                found: Function = object.__getattribute__(self, name)
                return found
            return callee(index(DEFAULT_STATE.globals[title], name))

    if is_special(title):
        raise AttributeError(title)
    return Current()


def type_of(value: Value) -> Value:
    """The first result of `type(value)`."""
    return call(DEFAULT_STATE.globals["type"], value)
