"""Checking and converting the arguments of library functions.

A library function gives each parameter the default `MISSING`, or None where Lua treats
an absent argument as nil, and ends in `*_: Value`. Positions count from 1.
"""

from __future__ import annotations

from types import FunctionType
from typing import Final, cast

from intopy.runtime.lua.core import stack
from intopy.runtime.lua.core.errors import (
    LuaError,
    describe_type,
    given_name,
    library_error,
    said,
)
from intopy.runtime.lua.core.state import current_state, metamethod
from intopy.runtime.lua.core.values import (
    Boolean,
    Function,
    StandIn,
    Table,
    Userdata,
    Value,
    exact_integer,
)
from intopy.runtime.lua.operations.calls import call
from intopy.runtime.lua.operations.protection import raise_barrier
from intopy.runtime.typed_lua.doubles import rounded, truncated

MISSING: Final = Userdata()


def argument_error(position: int, reason: str) -> LuaError:
    running = stack.level(0)
    kind, name = ("", "?") if running is None else running.called_as()
    reason = said(reason)
    if running is not None and current_state().version.counts_extra_arguments:
        if position <= (extra := running.extra_arguments()):
            return library_error(
                f"bad extra argument #{position} to '{name}' ({reason})"
            )
        position -= extra
    if kind == "method":
        position -= 1
        if not position:
            return library_error(f"calling '{name}' on bad self ({reason})")
    return library_error(f"bad argument #{position} to '{name}' ({reason})")


def type_error(position: int, expected: str, value: Value) -> LuaError:
    found = "no value" if value is MISSING else given_name(value)
    return argument_error(position, said(expected + " expected, got {}", found))


def as_parameter(value: Value) -> Value:
    """An argument of a function that some versions write in Lua."""
    is_nil = value is MISSING and current_state().version.has_library_in_lua
    return None if is_nil else value


def check_any(value: Value, position: int) -> Value:
    if value is MISSING:
        raise argument_error(position, "value expected")
    return value


def check_table(value: Value, position: int) -> Table:
    if isinstance(value, Table):
        return value
    raise type_error(position, "table", value)


def check_function(value: Value, position: int) -> Function:
    if callable(value) and not isinstance(value, Table):
        return value
    raise type_error(position, "function", value)


def check_string(value: Value, position: int) -> str:
    if type(value) is str:
        return value
    if isinstance(value, (int, float)):
        return number_text(value)
    raise type_error(position, "string", value)


def check_number(value: Value, position: int) -> int | float:
    if type(value) is float or type(value) is int:
        return value
    number = to_number(value)
    if number is None:
        raise type_error(position, "number", value)
    return number


def check_integer(value: Value, position: int) -> int:
    if type(value) is int:
        return value
    integer = to_integer(check_number(value, position))
    if integer is None:
        raise argument_error(position, "number has no integer representation")
    return integer


def as_c_int(integer: int) -> int:
    """An argument as older versions take it, in 32 bits."""
    rule = current_state().version.wide_arguments
    wrapped = (integer + 2**31) % 2**32 - 2**31
    if rule == "kept" or wrapped == integer:
        return integer
    return wrapped if rule == "wrapped" else -(2**31)


def to_number(value: Value) -> int | float | None:
    if isinstance(value, (int, float)):
        return value
    if type(value) is not str:
        return None
    state = current_state()
    if state.meter is not None:
        state.meter.parse(value)
    return state.version.parse_number(value)


def to_integer(value: Value) -> int | None:
    number = to_number(value)
    if not isinstance(number, float):
        return number
    integer = exact_integer(number)
    if integer is None and not current_state().version.has_integers:
        return truncated(number)
    return integer


def as_result(integer: int) -> int | float:
    """For a library function's integer that may be too large to stand for a double."""
    return integer if current_state().version.has_integers else rounded(integer)


def number_text(number: int | float) -> str:
    return current_state().version.format_number(number)


def text_is_plain() -> bool:
    """Whether strings and numbers are sure to have no `__tostring`."""
    metatables = current_state().type_metatables
    return "number" not in metatables and (
        "string" not in metatables or "__tostring" not in metatables["string"].__dict__
    )


def to_string(value: Value, is_for_lua: bool = False) -> str:
    """What `tostring` gives. In some versions Lua code itself may get no string."""
    if isinstance(value, Table) and value.meta_ is None:
        address = address_of(value) if isinstance(value, StandIn) else None
        return f"table: {address}" if address else f"table: 0x{id(value):014x}"
    handler = metamethod(value, "__tostring")
    if handler is not None:
        thread_state = raise_barrier()
        try:
            value = call(handler, value)
        finally:
            thread_state.barriers -= 1
        if type(value) is not str:
            is_number = isinstance(value, (int, float))
            kept = current_state().version.descriptions
            if is_for_lua and (
                kept == "any" or (kept == "no number" and not is_number)
            ):
                return cast("str", value)
            if not is_number:
                raise library_error("'__tostring' must return a string")
    if type(value) is str:
        return value
    if isinstance(value, (int, float)):
        return number_text(value)
    if value is None or type(value) is Boolean:
        return "nil" if value is None else repr(value)
    return f"{describe_type(value)}: {address_of(value)}"


def address_of(value: Value) -> str:
    if isinstance(value, StandIn):
        address = type(value).__address__(value)
    elif type(value) is FunctionType:
        address = id(getattr(value, "stands_for_", value))
    else:
        address = id(value)
    return f"0x{address:014x}"
