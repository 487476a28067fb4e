"""Calls from the library into Lua code that errors, or yields, must not cross."""

from __future__ import annotations

from intopy.runtime.lua.core.errors import (
    FOREIGN_ERRORS,
    LuaError,
    as_lua_error,
    message_handler,
    throw,
)
from intopy.runtime.lua.core.stack import catches_errors
from intopy.runtime.lua.core.state import DEFAULT_STATE, seen_by_lua
from intopy.runtime.lua.core.threads import (
    MAX_NESTING,
    ThreadState,
    running_thread_state,
)
from intopy.runtime.lua.core.values import Function, Results, Value
from intopy.runtime.lua.operations.calls import callee


def raise_barrier() -> ThreadState:
    """Forbids yields during a library function's callbacks, and limits their nesting.

    The caller takes one from `barriers` after them. `with` would cost three times more.
    """
    thread_state = running_thread_state()
    if thread_state.barriers >= MAX_NESTING:
        raise throw("C stack overflow")
    thread_state.barriers += 1
    return thread_state


class barrier:
    """`raise_barrier` for a block."""

    __slots__ = ("thread_state",)

    def __enter__(self) -> None:
        self.thread_state = raise_barrier()

    def __exit__(self, *_: object) -> None:
        self.thread_state.barriers -= 1


@catches_errors
def protected_call(
    handler: Function | None, function: Value, arguments: tuple[Value, ...]
) -> Results | LuaError:
    """Gives a call's results, or the error that ended it."""
    thread_state = running_thread_state()
    outer = message_handler.set(handler)
    thread_state.protections += 1
    try:
        if thread_state.protections > MAX_NESTING:
            return throw("C stack overflow")
        if not callable(function):
            function = callee(function)
        # A call with a star takes C stack.
        if not arguments:
            return function()
        if len(arguments) == 1:
            return function(arguments[0])
        return function(*arguments)
    except LuaError as error:
        return error
    except FOREIGN_ERRORS as error:
        return as_lua_error(error)
    finally:
        thread_state.protections -= 1
        message_handler.reset(outer)


def caught(error: LuaError) -> Value:
    """The value that Lua code gets for an error."""
    return seen_by_lua(error.value, True) if DEFAULT_STATE.ports else error.value
