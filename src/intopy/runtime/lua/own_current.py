"""`current`, for versions in which each function has its own globals.

Reading a frame's own `_ENV` is slow. So a module's are taken to be all the same until
`setfenv` has changed one. Stored files depend on every public name here.
"""

from __future__ import annotations

from sys import _getframe
from types import FrameType
from typing import Final

from intopy.runtime.lua.core.stack import SHARED_KEY
from intopy.runtime.lua.core.values import Table, Value
from intopy.runtime.lua.current import Library, make_library
from intopy.runtime.lua.operations.calls import call
from intopy.runtime.lua.upvalues.environments import environment_of


def _of_call(frame: FrameType) -> Table:
    shared: Table | None = frame.f_globals.get(SHARED_KEY)
    if shared is not None:
        return shared
    # A block that was too deep for Python has a frame of its own, with no `_ENV`.
    while (found := environment_of(frame)) is None:
        assert frame.f_back is not None
        frame = frame.f_back
    return found


def _library(title: str) -> Library:
    return make_library(title, SHARED_KEY, _of_call)


def type_of(value: Value) -> Value:
    """The first result of `type(value)`."""
    environment = _of_call(_getframe(1))
    return call(environment.hash_.get("type") or environment["type"], value)


bit: Final = _library("bit")
coroutine: Final = _library("coroutine")
io: Final = _library("io")
jit: Final = _library("jit")
math: Final = _library("math")
os: Final = _library("os")
string: Final = _library("string")
table: Final = _library("table")
