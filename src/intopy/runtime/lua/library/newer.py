"""The functions that Lua 5.5 adds or changes."""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.errors import library_error, throw
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.threads import running_thread_state
from intopy.runtime.lua.core.values import Results, Table, Value
from intopy.runtime.lua.library.coroutines import check_thread, close_thread
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_integer,
)
from intopy.runtime.lua.tables.constructors import new_table

_C_INT: Final = range(2**31)
_MOST_FIELDS: Final = 2**30


@builtin
def create_table(items: Value = MISSING, fields: Value = None, *_: Value) -> Table:
    """Tables grow as they are filled, so the sizes are only checked."""
    sizes = check_integer(items, 1), 0 if fields is None else check_integer(fields, 2)
    for position, size in enumerate(sizes, 1):
        if size not in _C_INT:
            raise argument_error(position, "out of range")
    if sizes[1] > _MOST_FIELDS:
        raise throw("table overflow")
    return new_table()


@builtin
def close_coroutine(thread: Value = MISSING, *_: Value) -> Results:
    """A coroutine may close itself, and then this doesn't return."""
    running = running_thread_state().thread() or current_state().main_thread
    if thread is not MISSING and thread is not running:
        return close_thread(check_thread(thread))
    if running is current_state().main_thread:
        raise library_error("cannot close main thread")
    from intopy.runtime.lua.coroutines.pool import Ending

    running_thread_state().barriers += 1
    raise Ending
