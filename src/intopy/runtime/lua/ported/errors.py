"""Errors that pass between a port's typed code and dynamic code."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from sys import _getframe
from types import FunctionType

from intopy.runtime.lua.core import stack
from intopy.runtime.lua.core.errors import message_handler, throw
from intopy.runtime.lua.core.threads import running_thread_state
from intopy.runtime.lua.core.values import Results, Value, false
from intopy.runtime.lua.library.debug_info import TRACING_KEY
from intopy.runtime.lua.library.packages import load_module
from intopy.runtime.lua.operations.arguments import check_string
from intopy.runtime.positions import TAIL
from intopy.runtime.typed_lua.public_errors import LuaError, PortError
from intopy.runtime.typed_lua.raising import error_object, positioned


@contextmanager
def protection() -> Iterator[None]:
    """For a `try` around dynamic code, whose errors no outer `xpcall` may handle."""
    thread_state, outer = running_thread_state(), message_handler.set(None)
    thread_state.protections += 1
    try:
        yield
    finally:
        thread_state.protections -= 1
        message_handler.reset(outer)


def checked(results: Results) -> Results:
    """Those of Lua's own `pcall`. Raises for a message that Lua words otherwise."""
    if type(results) is tuple and len(results) > 1 and results[0] is false:
        error_object(LuaError(results[1]))
    return results


def tracing(handler: Value) -> Value:
    """Lets a message handler list Python's lines, as it only returns its traceback."""
    if type(handler) is FunctionType:
        vars(handler)[TRACING_KEY] = True
    return handler


def assert_at(place: str, *values: Value) -> Results:
    """`assert` on Lua's own values."""
    if not values:
        raise PortError("assert got no value")
    if values[0] is None or values[0] is false:
        message = values[1] if len(values) > 1 else "assertion failed!"
        raise throw(positioned(place, message))
    return values[0] if len(values) == 1 else values


def require_at(place: str, name: Value) -> Results:
    """`require` of a computed name, with Lua's place in the error for a missing one."""
    return load_module(check_string(name, 1), place)


def caller_place(level: int = 2) -> str:
    """Where `error` reports this level, for the function that asks.

    Only exact code knows its Lua lines. Any other caller's place is Python's, which a
    ported `pcall` refuses to give for Lua's.
    """
    if level <= 0:
        return ""
    caller = _getframe(2)
    names = caller.f_globals
    is_runtime = names.get("__name__", "").startswith("intopy.runtime.lua.")
    is_exact = stack.CHUNK_KEY in names and stack.PORT_KEY not in names
    if level == 2 and (is_runtime or is_exact):
        # The wrapper of a typed function is a level of its own.
        found = stack.level(caller.f_code.co_name == "call_typed", caller)
        if found and not (found.site and found.site.flags & TAIL):
            return found.place()
    own = _getframe(1)
    return f"{own.f_code.co_filename}:{own.f_lineno}: "
