"""Raising Lua errors, in Lua's words."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Final

from intopy.runtime.lua import public_errors, stack
from intopy.runtime.lua.state import metamethod
from intopy.runtime.lua.threads import MAX_NESTING, find_strand
from intopy.runtime.lua.values import Function, Table, Userdata, Value, type_name

# The handler of the innermost protected call, and how many of its runs are under way.
message_handler: Final[ContextVar[Function | None]] = ContextVar(
    "message_handler", default=None
)
_handler_depth: Final = ContextVar("handler_depth", default=0)
_is_overflowing: Final = ContextVar("is_overflowing", default=False)
_HANDLER_FAILED: Final = "error in error handling"

# What a protected call catches; `as_lua_error` converts each.
PYTHON_LIMITS: Final = (RecursionError, MemoryError)


class LuaError(public_errors.LuaError):
    """A Lua error, which may carry any value. Its handler has already run."""

    value: Value

    def __init__(self, value: Value) -> None:
        self.value = value

    def __str__(self) -> str:
        if isinstance(self.value, str | int | float):
            return str(self.value).encode("latin-1").decode("utf-8", "replace")
        return f"(error object is a {type_name(self.value)} value)"


class Unwinding(BaseException):
    """Leaves Lua code without an error, closing its pending variables."""

    # The latest error of a closing method. No protected call on the way may catch it.
    error: LuaError | None = None


def throw(value: Value) -> LuaError:
    """The error to raise for a value. An `xpcall` handler sees the stack intact."""
    handler = message_handler.get()
    if handler is None:
        strand = find_strand(None)
        if strand is None or strand.protections or strand.last_handler is None:
            return LuaError(value)
        handler = strand.last_handler
    depth = _handler_depth.get()
    if depth > MAX_NESTING:
        return LuaError(_HANDLER_FAILED)
    _handler_depth.set(depth + 1)
    try:
        results = handler(value)
    except LuaError as error:
        return error
    except RecursionError:
        return LuaError(_HANDLER_FAILED)
    finally:
        _handler_depth.set(depth)
    if isinstance(results, tuple):
        return LuaError(results[0] if results else None)
    return LuaError(results)


def as_lua_error(
    error: LuaError | RecursionError | MemoryError, use_handler: bool = True
) -> LuaError:
    if isinstance(error, LuaError):
        return error
    if isinstance(error, MemoryError):
        return LuaError("not enough memory")
    if _is_overflowing.get():
        return LuaError(_HANDLER_FAILED)
    outer = _is_overflowing.set(True)
    try:
        with stack.unwound_by(error) as place:
            return (throw if use_handler else LuaError)(f"{place}stack overflow")
    finally:
        _is_overflowing.reset(outer)


def fault(message: str) -> LuaError:
    """An error in an operation of the running function."""
    return throw(stack.where(0) + message)


def library_error(message: str) -> LuaError:
    """An error of a library function, which blames its caller."""
    return throw(stack.where(1) + message)


def describe_type(value: Value) -> str:
    if isinstance(value, (Table, Userdata)):
        name = metamethod(value, "__name")
        if isinstance(name, str):
            return name
    return type_name(value)


def describe_operand(operand: int | None) -> str:
    """Such as " (local 'x')", for an operand of the operation that is running."""
    return "" if operand is None else _named(stack.level(0), operand)


def _named(running: stack.Level | None, operand: int | None) -> str:
    name = "" if running is None or operand is None else running.operand(operand)
    return f" ({name})" if name else ""


def operand_error(action: str, value: Value, operand: int | None) -> LuaError:
    running = stack.level(0)
    place = "" if running is None else running.place()
    culprit = f"a {describe_type(value)} value{_named(running, operand)}"
    return throw(f"{place}attempt to {action} {culprit}")
