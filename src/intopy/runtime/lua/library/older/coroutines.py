"""The `coroutine` library of Lua 5.1."""

from __future__ import annotations

from sys import _getframe
from types import FrameType

from intopy.runtime.lua.core import stack
from intopy.runtime.lua.core.errors import said, throw
from intopy.runtime.lua.core.stack import (
    builtin,
    chunk_of,
    makes_callback,
)
from intopy.runtime.lua.core.state import (
    current_state,
)
from intopy.runtime.lua.core.threads import running_thread_state
from intopy.runtime.lua.core.values import (
    Coroutine,
    Function,
    Results,
    Value,
    type_name,
)
from intopy.runtime.lua.library.coroutines import thread_class
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_function,
)
from intopy.runtime.lua.upvalues.environments import (
    environment_of,
)
from intopy.runtime.lua.upvalues.function_wrappers import innermost


def _check_lua_function(function: Value) -> Function:
    if type_name(function) != "function" or not _is_written_in_lua(function):
        raise argument_error(1, "Lua function expected")
    return check_function(function, 1)


def _is_written_in_lua(function: Value) -> bool:
    """A port's typed function counts, and so does a chunk that is a Python module."""
    return (
        current_state().ports is not None
        or chunk_of(innermost(function)) is not None
        or environment_of(function) is not None
    )


@builtin
def create(function: Value = MISSING, *_: Value) -> Coroutine:
    return thread_class()(_check_lua_function(function))


@builtin
def wrap(function: Value = MISSING, *_: Value) -> Function:
    return thread_class()(_check_lua_function(function), False).wrapped()


@builtin
def running(*_: Value) -> Coroutine | None:
    return running_thread_state().thread()


@builtin
def lua_yield(*values: Value) -> Results:
    thread_state, caller = running_thread_state(), _getframe(1)
    if (
        thread_state.barriers
        or thread_state.protections
        or (caller.f_trace is not _is_clear and _is_in_callback(caller))
    ):
        raise throw(said("attempt to yield across a C-call boundary"))
    del caller
    thread_state.awaited = thread_state.resumer
    try:
        return thread_state.switch_back(*values)
    except RecursionError:
        thread_state.awaited = None
        raise


def _is_clear(frame: FrameType, event: str, argument: object) -> None:
    """As a frame's trace function, marks one that has no callback below it.

    Nothing else can be kept on a frame, to last just as long as it does.
    """


def _is_in_callback(top: FrameType) -> bool:
    """Whether a metamethod, an iterator or the library is on the coroutine's stack."""
    unmarked: list[FrameType] = []
    frame: FrameType | None = top
    while frame is not None:
        if makes_callback(frame):
            return True
        if frame.f_trace is _is_clear:
            break
        unmarked.append(frame)
        frame = frame.f_back
    for frame in unmarked:
        if frame.f_trace is None and stack.CHUNK_KEY in frame.f_globals:
            frame.f_trace = _is_clear
    return False
