"""Raising Lua errors, in Lua's words."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Final

from intopy.runtime.lua.core import stack
from intopy.runtime.lua.core.exceptions import ForeignError
from intopy.runtime.lua.core.exceptions import LuaError as LuaError
from intopy.runtime.lua.core.exceptions import Unwinding as Unwinding
from intopy.runtime.lua.core.state import charge, current_state, metamethod, seen_by_lua
from intopy.runtime.lua.core.threads import (
    MAX_NESTING,
    NOT_SUSPENDED,
    Thread,
    running_thread_state,
)
from intopy.runtime.lua.core.values import (
    Function,
    Table,
    Userdata,
    Value,
    from_text,
    type_name,
)
from intopy.runtime.lua.core.wording import worded
from intopy.runtime.typed_lua import public_errors

# The handler of the innermost protected call. It may be left over from another state or
# a copied context, so it counts only while the running thread has such a call.
message_handler: Final[ContextVar[Function | None]] = ContextVar(
    "message_handler", default=None
)
_MESSAGE_SIZE: Final = 64
# How many times the making of a message may copy a `__name`.
_NAME_COPIES: Final = 3
_HANDLER_FAILED: Final = "error in error handling"

# What else a protected call catches: Python's limits, and a port's own `raise`.
# `as_lua_error` converts each.
FOREIGN_ERRORS: Final = (RecursionError, MemoryError, public_errors.LuaError)


def throw(value: Value) -> LuaError:
    """The error to raise for a value. An `xpcall` handler sees the stack intact."""
    if type(value) is str and (meter := current_state().meter) is not None:
        # Most messages have just been made, and some hold a script's long strings.
        meter.scan(len(value))
        meter.owe(len(value) + _MESSAGE_SIZE)
    thread_state = running_thread_state()
    handler = (
        message_handler.get() if thread_state.protections else thread_state.last_handler
    )
    if handler is None:
        return LuaError(_for_nil() if value is None else value)
    if thread_state.handler_depth >= MAX_NESTING:
        # The handler hears of this once, and has a tenth more levels to deal with it.
        if thread_state.handler_depth > MAX_NESTING * 11 // 10:
            return LuaError(_HANDLER_FAILED)
        if thread_state.handler_depth == MAX_NESTING:
            value = "C stack overflow"
    if thread_state.protections:
        seen_by_lua(value)
    thread_state.handler_depth += 1
    try:
        results = handler(value)
    except LuaError as error:
        return error
    except public_errors.LuaError as error:
        return as_lua_error(error)
    except RecursionError:
        return LuaError(_HANDLER_FAILED)
    finally:
        thread_state.handler_depth -= 1
    if isinstance(results, tuple):
        results = results[0] if results else None
    return LuaError(_for_nil() if results is None else results)


def _for_nil() -> Value:
    return None if current_state().version.has_nil_errors else "<no error object>"


def as_lua_error(error: ForeignError, use_handler: bool = True) -> LuaError:
    if isinstance(error, LuaError):
        return error
    if isinstance(error, MemoryError):
        return LuaError(public_errors.NO_MEMORY)
    if isinstance(error, public_errors.LuaError):
        ports = current_state().ports
        value = from_text(str(error)) if ports is None else ports.error_value(error)
        with stack.unwound_by(error):
            return throw(value) if use_handler else LuaError(value)
    thread_state = running_thread_state()
    if use_handler and thread_state.is_overflowing:
        return LuaError(_HANDLER_FAILED)
    with stack.unwound_by(error) as place:
        if not use_handler:
            return LuaError(f"{place}stack overflow")
        try:
            thread_state.is_overflowing = True
            return throw(f"{place}stack overflow")
        finally:
            thread_state.is_overflowing = False


def said(template: str, *parts: object) -> str:
    """A message in the words of the running version of Lua."""
    return worded(current_state().version, template, *parts)


def why_not_resumed(thread: Thread, problem: str) -> str:
    """What `thread.prepare_` gave, in the words of the running version."""
    if problem != NOT_SUSPENDED:
        return problem
    # Before Lua 5.4, a thread looks dead if its innermost call holds no value.
    # That of a wrapped coroutine has handed all of them over.
    status = thread.status()
    frame = thread.frame() if status == "normal" else None
    looks_dead = frame is not None and frame.f_code.co_name == "resume_wrapped"
    return said(problem, status, "dead" if looks_dead else "non-suspended")


def fault(message: str) -> LuaError:
    """An error in an operation of the running function."""
    return throw(stack.where(0) + said(message))


def library_error(message: str) -> LuaError:
    """An error of a library function, which blames its caller."""
    return throw(stack.where(1) + said(message))


def describe_type(value: Value) -> str:
    is_object = isinstance(value, (Table, Userdata))
    return given_name(value) if is_object else type_name(value)


def given_name(value: Value) -> str:
    """Its `__name`, or else that of its type."""
    name = metamethod(value, "__name")
    if isinstance(name, str) and "__name" in current_state().version.table_events:
        charge(0, _NAME_COPIES * len(name))
        return name
    return type_name(value)


def describe_operand(operand: int | None) -> str:
    """Such as " (local 'x')", for an operand of the operation that is running."""
    name = "" if operand is None else _name_of(stack.level(0), operand)
    return f" ({name})" if name else ""


def _name_of(running: stack.Level | None, operand: int | None) -> str:
    name = "" if running is None or operand is None else running.operand(operand)
    return "" if name.startswith(current_state().version.unnamed_kinds) else said(name)


def operand_error(action: str, value: Value, operand: int | None) -> LuaError:
    running = stack.level(0)
    place = "" if running is None else running.place()
    kind, name = describe_type(value), _name_of(running, operand)
    if not name:
        return throw(f"{place}attempt to {action} a {kind} value")
    return throw(place + said("attempt to {0} a {1} value ({2})", action, kind, name))
