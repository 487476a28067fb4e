"""Changing which state is running.

A state is entered on its main thread, so it never meets another's coroutine, or its
count of nested calls.
"""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Callable
from typing import Final, TypeAlias

from intopy.runtime.lua.core.state import State, active_state, current_state
from intopy.runtime.lua.core.threads import (
    ThreadState,
    active_thread_state,
    running_thread_state,
)

# The context that says which Lua code is running.
Running: TypeAlias = tuple[State, ThreadState]

# Each is called before a change of the current state that nothing will undo.
lasting_change_listeners: Final[list[Callable[[], None]]] = []


def enter_state(state: State) -> Running:
    """Returns the previous context, for `return_to`."""
    outer = current_state(), running_thread_state()
    active_state.set(state)
    active_thread_state.set(state.main_thread.thread_state_)
    return outer


def return_to(outer: Running) -> None:
    active_state.set(outer[0])
    active_thread_state.set(outer[1])


def is_in_call(state: State) -> bool:
    """Whether this Python thread is in the middle of a call into the state."""
    return state.lock.owner == get_ident()


def make_current(state: State) -> None:
    """Enters a state for good, unless another's callback then calls `restore_state`."""
    for listener in lasting_change_listeners:
        listener()
    outer, thread_state = enter_state(state)
    if outer is not state and is_in_call(outer):
        outer.displaced_threads.append(thread_state)


def restore_state(state: State) -> None:
    displaced = state.displaced_threads
    return_to(
        (state, displaced.pop() if displaced else state.main_thread.thread_state_)
    )
