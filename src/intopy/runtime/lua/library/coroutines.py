"""The `coroutine` library."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from intopy.runtime.lua.core.errors import (
    FOREIGN_ERRORS,
    LuaError,
    library_error,
    said,
    throw,
    why_not_resumed,
)
from intopy.runtime.lua.core.stack import builtin, where
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.threads import Thread, running_thread_state
from intopy.runtime.lua.core.values import (
    Boolean,
    Coroutine,
    Function,
    Results,
    Value,
    boolean,
    false,
    true,
)
from intopy.runtime.lua.operations.arguments import MISSING, check_function, type_error
from intopy.runtime.lua.operations.protection import caught

if TYPE_CHECKING:
    from intopy.runtime.lua.coroutines.greenlets import GreenletThread

__all__ = ["close", "create", "isyieldable", "resume", "running", "status", "wrap"]


@cache
def thread_class() -> type[GreenletThread]:
    try:
        from intopy.runtime.lua.coroutines.greenlets import GreenletThread
    except ModuleNotFoundError as error:
        if error.name != "greenlet":
            raise
        raise library_error(
            "coroutines are not available, since this Python has no greenlet package"
        ) from None
    return GreenletThread


def check_thread(value: Value) -> Thread:
    if isinstance(value, Thread):
        return value
    raise type_error(1, "thread", value)


@builtin
def create(function: Value = MISSING, *_: Value) -> Coroutine:
    return thread_class()(check_function(function, 1))


@builtin
def wrap(function: Value = MISSING, *_: Value) -> Function:
    return thread_class()(check_function(function, 1), defers_closing=False).wrapped()


@builtin
def resume(thread: Value = MISSING, *arguments: Value) -> Results:
    if not isinstance(thread, Thread):
        raise type_error(1, "thread", thread)
    thread_state = thread.thread_state_
    current = thread.current_greenlet_
    if thread_state.awaited is not current() and (problem := thread.prepare_()):
        return false, why_not_resumed(thread, problem)
    thread_state.awaited = None
    try:
        results = thread.switch(*arguments)
    except (LuaError, *FOREIGN_ERRORS) as error:
        return false, caught(thread.record_(error))
    if type(results) is tuple:
        return (true,) + results if results else true
    return true, results  # type: ignore[return-value]  # as in `first`


@builtin
def lua_yield(*values: Value) -> Results:
    thread_state = running_thread_state()
    if thread_state.barriers:
        if thread_state.thread() is None:
            raise throw(said("attempt to yield from outside a coroutine", where(1)))
        raise throw(said("attempt to yield across a C-call boundary", where(1)))
    thread_state.awaited = thread_state.resumer
    try:
        return thread_state.switch_back(*values)
    except RecursionError:
        thread_state.awaited = None
        raise


@builtin
def status(thread: Value = MISSING, *_: Value) -> str:
    return check_thread(thread).status()


@builtin
def isyieldable(thread: Value = MISSING, *_: Value) -> Boolean:
    if thread is MISSING:
        return boolean(not running_thread_state().barriers)
    return boolean(check_thread(thread).is_yieldable())


@builtin
def may_yield(*_: Value) -> Boolean:
    """Lua 5.3's `isyieldable`, which is only about the running coroutine."""
    return boolean(not running_thread_state().barriers)


@builtin
def running(*_: Value) -> tuple[Coroutine, Boolean]:
    thread = running_thread_state().thread()
    return (current_state().main_thread, true) if thread is None else (thread, false)


@builtin
def close(thread: Value = MISSING, *_: Value) -> Results:
    return close_thread(check_thread(thread))


def close_thread(target: Thread) -> Results:
    condition = target.status()
    if condition in ("running", "normal"):
        raise library_error(f"cannot close a {condition} coroutine")
    error = target.close()
    return true if error is None else (false, caught(error))
