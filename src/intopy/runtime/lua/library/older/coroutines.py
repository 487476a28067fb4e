"""The `coroutine` library of Lua 5.1."""

from __future__ import annotations

from itertools import takewhile
from sys import _getframe
from types import FrameType

from intopy.runtime.cpython.frame_variables import frames_from
from intopy.runtime.lua.core.errors import LuaError, said, throw
from intopy.runtime.lua.core.stack import (
    CHUNK_KEY,
    DIRECT_ITERATION,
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
    """It refuses if a metamethod, an iterator or the library is on the stack.

    The search stops at a frame that an earlier one has marked, and is written out since
    a generator that recurses has a new frame for each value.
    """
    thread_state = running_thread_state()
    if thread_state.barriers or thread_state.protections:
        raise _refusal()
    frame: FrameType | None = _getframe(1)
    while frame is not None and (trace := frame.f_trace) is not _is_clear:
        if type(trace) is _ClearAt and frame.f_lasti in trace:
            break
        is_lua = CHUNK_KEY in frame.f_globals
        if is_lua and DIRECT_ITERATION not in frame.f_code.co_names:
            frame.f_trace = trace or _is_clear
        elif makes_callback(frame):
            _unmark(frame)
            raise _refusal()
        elif type(trace) is _ClearAt:
            trace.add(frame.f_lasti)
            break
        elif is_lua and trace is None:
            frame.f_trace = _ClearAt((frame.f_lasti,))
        frame = frame.f_back
    frame = None
    thread_state.awaited = thread_state.resumer
    try:
        return thread_state.switch_back(*values)
    except RecursionError:
        thread_state.awaited = None
        raise


def _refusal() -> LuaError:
    return throw(said("attempt to yield across a C-call boundary"))


def _is_clear(frame: FrameType, event: str, argument: object) -> None:
    """As a frame's trace function, says that no callback is made there or below.

    Nothing else can be kept on a frame, to last just as long as it does.
    """


class _ClearAt(set[int]):
    """The same, for a frame that calls iterators itself: only at these offsets."""

    def __call__(self, frame: FrameType, event: str, argument: object) -> None:
        pass


def _unmark(callback: FrameType) -> None:
    for frame in takewhile(lambda it: it is not callback, frames_from(_getframe(1))):
        if frame.f_trace is _is_clear or type(frame.f_trace) is _ClearAt:
            frame.f_trace = None
