"""Raising and catching errors, and warnings."""

from __future__ import annotations

from sys import _getframe
from typing import NoReturn

from intopy.runtime.lua.core import stack
from intopy.runtime.lua.core.errors import (
    FOREIGN_ERRORS,
    LuaError,
    as_lua_error,
    message_handler,
    throw,
)
from intopy.runtime.lua.core.stack import builtin, catches_errors, where
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.threads import MAX_NESTING, running_thread_state
from intopy.runtime.lua.core.values import Results, Value, false, from_text, true
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_any,
    check_function,
    check_integer,
    check_string,
)
from intopy.runtime.lua.operations.protection import caught, protected_call
from intopy.runtime.lua.streams.standard_streams import emit_warning

__all__ = ["error", "pcall", "warn", "xpcall"]

_current_handler = message_handler.get


@builtin
def error(message: Value = None, level: Value = None, *_: Value) -> NoReturn:
    depth = 1 if level is None else check_integer(level, 2)
    if type(message) is str and depth > 0:
        message = (where(depth) if depth == 1 else _place_of_caller(depth)) + message
    elif depth > 0 and _is_positioned_number(message):
        message = _place_of_caller(depth) + check_string(message, 1)
    raise throw(message)


def _is_positioned_number(message: Value) -> bool:
    is_number = isinstance(message, (int, float))
    return is_number and current_state().version.positions_numbers


def _place_of_caller(depth: int) -> str:
    """Typed code on the way has no levels to count, so its Python line stands in."""
    if (ports := current_state().ports) is not None:
        found = stack.level(depth)
        for frame in ports.typed_frames(_getframe(), found.frame if found else None):
            return from_text(f"{frame.f_code.co_filename}:{frame.f_lineno}: ")
    return where(depth)


@builtin
def lua_assert(*arguments: Value) -> Results:
    if not arguments:
        if current_state().version.checks_counts:
            raise argument_error(1, "value expected")
        arguments = (None,)
    condition = arguments[0]
    if condition is not None and condition is not false:
        return condition if len(arguments) == 1 else arguments
    message = arguments[1] if len(arguments) > 1 else "assertion failed!"
    version = current_state().version
    if version.asserts_strings and message is None:
        message = "assertion failed!"
    elif version.asserts_strings or _is_positioned_number(message):
        message = check_string(message, 2)
    if type(message) is str and not version.asserts_zeros:
        message = message.partition("\0")[0]
    raise throw(where(1) + message if type(message) is str else message)


@builtin
@catches_errors
def pcall(
    function: Value = MISSING,
    first: Value = MISSING,
    second: Value = MISSING,
    *rest: Value,
) -> Results:
    thread_state = running_thread_state()
    if (
        not callable(function)
        or _current_handler() is not None
        or thread_state.protections >= MAX_NESTING
    ):
        given = [each for each in (first, second) if each is not MISSING]
        return with_status(
            protected_call(None, check_any(function, 1), (*given, *rest))
        )
    # The usual case of `protected_call`, where the handler needs no change.
    thread_state.protections += 1
    try:
        # Python 3.11 calls faster, and on no C stack, without a star.
        if second is MISSING:
            results = function() if first is MISSING else function(first)
        elif not rest:
            results = function(first, second)
        else:
            arguments = (first, second, *rest)
            results = function(*arguments)
    except LuaError as failure:
        return false, caught(failure)
    except FOREIGN_ERRORS as failure:
        return false, caught(as_lua_error(failure))
    finally:
        thread_state.protections -= 1
    if type(results) is tuple:
        return (true,) + results if results else true
    return true, results  # type: ignore[return-value]  # as in `first`


@builtin
def xpcall(
    function: Value = None, handler: Value = MISSING, *arguments: Value
) -> Results:
    return with_status(protected_call(check_function(handler, 2), function, arguments))


def with_status(outcome: Results | LuaError) -> Results:
    """True and the results, or false and the error's value."""
    if isinstance(outcome, tuple):
        return (true,) + outcome if outcome else true
    if isinstance(outcome, LuaError):
        return false, caught(outcome)
    return true, outcome


@builtin
def warn(message: Value = MISSING, *rest: Value) -> tuple[()]:
    pieces = [
        check_string(piece, position)
        for position, piece in enumerate((message, *rest), 1)
    ]
    if rest or not pieces[0].startswith("@"):
        emit_warning("".join(pieces))
    elif message in ("@on", "@off"):
        current_state().shows_warnings = message == "@on"
    return ()
