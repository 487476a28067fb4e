"""The `os` library, but for dates and times."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from typing import Final, NoReturn

from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.exceptions import ClosingExit, Exit
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Boolean, Value, boolean, true, truthy
from intopy.runtime.lua.library.options import check_option
from intopy.runtime.lua.library.system.files import flush_all
from intopy.runtime.lua.operations.arguments import MISSING, check_integer
from intopy.runtime.lua.streams.commands import (
    Termination,
    await_command,
    shell,
    start_command,
)
from intopy.runtime.lua.streams.system import (
    Failure,
    check_c_string,
    failure,
    from_path,
    to_path,
)
from intopy.runtime.main_program import exit_status

__all__ = ["execute", "getenv", "remove", "rename", "setlocale", "tmpname"]

_LOCALE_CATEGORIES: Final = ("all", "collate", "ctype", "monetary", "numeric", "time")


@builtin
def execute(command: Value = None, *_: Value) -> Boolean | Termination:
    return _execute(command)


@builtin
def execute_for_status(command: Value = None, *_: Value) -> int:
    """It gives what C's `system` does."""
    outcome = _execute(command)
    if not isinstance(outcome, tuple):
        return int(outcome is true)
    _success, how, code = outcome
    if how == "exit":
        return code if sys.platform == "win32" else code << 8
    return code if how == "signal" else -1


def _execute(command: Value) -> Boolean | Termination:
    if command is None:
        return boolean(os.path.exists(shell()))
    command = check_c_string(command, 1)
    with suppress(OSError):
        flush_all()
    try:
        return await_command(start_command(command))
    except OSError as error:
        return failure(error)


@builtin
def os_exit(code: Value = None, close: Value = None, *_: Value) -> NoReturn:
    if isinstance(code, Boolean):
        status = 0 if code is true else 1
    else:
        status = 0 if code is None else exit_status(check_integer(code, 1))
    raise (ClosingExit if truthy(close) else Exit)(status)


@builtin
def getenv(name: Value = MISSING, *_: Value) -> str | None:
    value = os.environ.get(to_path(check_c_string(name, 1)))
    return None if value is None else from_path(value)


@builtin
def remove(name: Value = MISSING, *_: Value) -> Boolean | Failure:
    name = check_c_string(name, 1)
    path = to_path(name)
    # C's `remove` takes an empty folder too, but not on Windows.
    is_folder = (
        sys.platform != "win32" and os.path.isdir(path) and not os.path.islink(path)
    )
    try:
        (os.rmdir if is_folder else os.unlink)(path)
    except OSError as error:
        return failure(error, name)
    return true


@builtin
def rename(old: Value = MISSING, new: Value = MISSING, *_: Value) -> Boolean | Failure:
    old, new = check_c_string(old, 1), check_c_string(new, 2)
    try:
        os.rename(to_path(old), to_path(new))
    except OSError as error:
        is_named = current_state().version.has_bare_system_calls
        return failure(error, old if is_named else None)
    return true


@builtin
def tmpname(*_: Value) -> str:
    from tempfile import mkstemp

    try:
        descriptor, path = mkstemp(prefix="lua_")
    except OSError:
        raise library_error("unable to generate a unique filename") from None
    os.close(descriptor)
    if sys.platform == "win32":
        # C makes no file there, and `os.rename` couldn't replace one.
        os.unlink(path)
    return from_path(path)


@builtin
def setlocale(locale: Value = None, category: Value = None, *_: Value) -> str | None:
    """Only the C locale is on offer."""
    name = "C" if locale is None else check_c_string(locale, 1)
    if category is not None:
        check_option(category, 2, _LOCALE_CATEGORIES)
    return "C" if name in ("", "C", "POSIX") else None
