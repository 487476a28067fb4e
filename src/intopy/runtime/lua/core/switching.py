"""Changing which state is running.

A state is entered on its main thread, so it never meets another's coroutine, or its
count of nested calls.
"""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Callable
from typing import Final, TypeAlias

from intopy.runtime.lua.core.state import State, active_state, current_state
from intopy.runtime.lua.core.threads import Strand, active_strand, running_strand

# All that tells which Lua code is running.
Running: TypeAlias = tuple[State, Strand]

# Each is called before a change of the current state that nothing will undo.
lasting_change_listeners: Final[list[Callable[[], None]]] = []


def enter_state(state: State) -> Running:
    """Gives what was running, for `return_to`."""
    outer = current_state(), running_strand()
    active_state.set(state)
    active_strand.set(state.main_thread.strand_)
    return outer


def return_to(outer: Running) -> None:
    active_state.set(outer[0])
    active_strand.set(outer[1])


def is_in_call(state: State) -> bool:
    """Whether this Python thread is in the middle of a call into the state."""
    return state.lock.owner == get_ident()


def make_current(state: State) -> None:
    """Enters a state for good, unless a callback of another then calls `regain`."""
    for listener in lasting_change_listeners:
        listener()
    outer, strand = enter_state(state)
    if outer is not state and is_in_call(outer):
        outer.displaced_strands.append(strand)


def regain(state: State) -> None:
    displaced = state.displaced_strands
    return_to((state, displaced.pop() if displaced else state.main_thread.strand_))
