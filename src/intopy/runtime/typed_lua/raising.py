"""Raising and catching Lua's errors in typed code."""

from __future__ import annotations

import re
from typing import Final, Literal, NoReturn, TypeVar, cast

from intopy.runtime.typed_lua.public_errors import LuaError, PortError

T = TypeVar("T")
Row = TypeVar("Row", bound=tuple[object, ...])

# The runtime knows only Python's line for a failure in a port's module. The path is
# absolute, or cut short.
_PYTHON_PLACE: Final = re.compile(
    r"(?<!\S)(?:\.\.\.|/|[A-Za-z]:\\)[^\n]{0,400}?\.py:\d+: "
)


def python_places(message: str) -> list[str]:
    return _PYTHON_PLACE.findall(message) if ".py:" in message else []


def positioned(place: str, value: T) -> T:
    return cast(T, place + value) if isinstance(value, str) else value


def fail(value: object) -> NoReturn:
    """`error`, within an expression."""
    raise LuaError(value)


def ensure(value: T | Literal[False] | None, message: object) -> T:
    """`assert`, within an expression."""
    if value is None or value is False:
        raise LuaError(message)
    return value


def ensure_all(results: Row, place: str) -> Row:
    """`assert` of a call's results, whose second is the message."""
    if results[0] is None or results[0] is False:
        message = "assertion failed!" if results[1] is None else results[1]
        raise LuaError(positioned(place, message))
    return results


def error_object(error: LuaError) -> object:
    """The value that `pcall` gives. Raises for a message that Lua words otherwise."""
    value = error.value
    if isinstance(value, str) and python_places(value):
        raise PortError(f"Lua would word this error differently: {value}") from error
    return value


def error_message(error: LuaError) -> str:
    if not isinstance(error_object(error), str):
        raise PortError("expected an error whose value is a string") from error
    return str(error)
