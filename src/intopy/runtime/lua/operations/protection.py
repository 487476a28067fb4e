"""Calls from the library into Lua code that errors, or yields, must not cross."""

from __future__ import annotations

from intopy.runtime.lua.core.errors import (
    PYTHON_LIMITS,
    LuaError,
    as_lua_error,
    message_handler,
    throw,
)
from intopy.runtime.lua.core.stack import catches_errors
from intopy.runtime.lua.core.threads import MAX_NESTING, Strand, running_strand
from intopy.runtime.lua.core.values import Function, Results, Value
from intopy.runtime.lua.operations.calls import callee


def raise_barrier() -> Strand:
    """Comes before callbacks that may not yield, and stops their endless recursion.

    The caller takes one from `barriers` after them. `with` would cost three times more.
    """
    strand = running_strand()
    if strand.barriers >= MAX_NESTING:
        raise throw("C stack overflow")
    strand.barriers += 1
    return strand


class barrier:
    """`raise_barrier` for a block."""

    __slots__ = ("strand",)

    def __enter__(self) -> None:
        self.strand = raise_barrier()

    def __exit__(self, *_: object) -> None:
        self.strand.barriers -= 1


@catches_errors
def protected_call(
    handler: Function | None, function: Value, arguments: tuple[Value, ...]
) -> Results | LuaError:
    """Gives a call's results, or the error that ended it."""
    strand = running_strand()
    outer = message_handler.set(handler)
    strand.protections += 1
    try:
        if strand.protections > MAX_NESTING:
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
    except PYTHON_LIMITS as error:
        return as_lua_error(error)
    finally:
        strand.protections -= 1
        message_handler.reset(outer)
