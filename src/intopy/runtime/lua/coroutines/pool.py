"""A pool of worker greenlets, each of which runs one coroutine after another.

A new greenlet maps memory for its frames, and unmaps it at its end. That costs several
times more than all the rest of a short coroutine.
"""

from __future__ import annotations

from _thread import _local, get_ident
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from functools import partial
from sys import _getframe
from typing import Final

from greenlet import getcurrent, greenlet

from intopy.runtime.cpython.finalizers import when_freed
from intopy.runtime.cpython.weak_containers import WeakMembers
from intopy.runtime.lua.core.exceptions import Unwinding
from intopy.runtime.lua.core.state import DEFAULT_STATE, active_state
from intopy.runtime.lua.core.values import Function, Results
from intopy.runtime.lua.operations.calls import call_with

# Only greenlets that start on a shallow stack are pooled. A greenlet keeps the depth at
# which it started, so a deep one would leave a coroutine little room, and a switch from
# deep down to a shallow one copies the stack between.
_SHALLOW_FRAMES: Final = 50
_LAST_GENERATION: Final = 3
_MOST_IDLE: Final = 16


class Ending(Unwinding):
    """Unwinds a coroutine that has closed itself."""


class Cancel(BaseException):
    """Thrown into a worker, it ends the body with no results."""


class Worker(greenlet):
    __slots__ = ("generation",)

    # How many workers deep it was started. Each level inherits more stack depth.
    generation: int


class _Pool(_local):
    """A greenlet belongs to one Python thread."""

    def __init__(self) -> None:
        self.idle: list[greenlet] = []
        # Busy or idle.
        self.workers: WeakMembers[greenlet] = WeakMembers()
        self.end = when_freed(partial(_end_workers, self.workers, get_ident()))


def _end_workers(workers: WeakMembers[greenlet], thread: int) -> None:
    """For a thread that is ending, since greenlet would leak all that they hold."""
    # The child of a fork drops the other threads' data.
    if get_ident() != thread:
        return
    for worker in filter(None, workers):
        state = (worker.gr_context or Context()).get(active_state, DEFAULT_STATE)
        with state.stacks_lock, suppress(ValueError):
            worker.parent = getcurrent()
            worker.throw()


_pool: Final = _Pool()


def acquire_worker(
    take_body: Callable[[], Function], leave_body: Callable[[], None]
) -> greenlet:
    """A child of the running greenlet.

    The next switch to it calls what `take_body` gives there. Then it either ends, or
    calls `leave_body` and waits for more work; its parent gets the results.
    """
    running = getcurrent()
    generation = running.generation if type(running) is Worker else 0
    if generation > _LAST_GENERATION or _is_deep():
        generation = _LAST_GENERATION
    elif (idle := _pool.idle) and (worker := idle.pop()):
        try:
            worker.parent = running
        except ValueError:  # The running greenlet is a host's, and its descendant.
            pass
        else:
            return worker
    started = Worker(_work)
    started.generation = generation + 1
    _pool.workers.add(started)
    # A greenlet holds its first arguments for life, so they aren't the body's.
    started.switch(generation + 1, take_body, leave_body)
    return started


def _is_deep() -> bool:
    try:
        _getframe(_SHALLOW_FRAMES)
    except ValueError:
        return False
    return True


def _work(
    generation: int, take_body: Callable[[], Function], leave_body: Callable[[], None]
) -> Results:
    arguments: Results = _resumer().switch()
    # With no context, this switch came from no coroutine: a host's greenlet has ended,
    # and this one was its parent.
    while getcurrent().gr_context is not None:
        try:
            # A call without a star leaves less C stack for each switch to copy.
            if not isinstance(arguments, tuple):
                results = take_body()(arguments)
            elif not arguments:
                results = take_body()()
            elif len(arguments) == 2:
                results = take_body()(arguments[0], arguments[1])
            else:
                results = call_with(take_body(), arguments)
        except Cancel:
            results = ()
        except Ending as ending:
            if ending.error is not None:
                raise ending.error from None
            results = ()
        del arguments
        if generation > _LAST_GENERATION or len(_pool.idle) >= _MOST_IDLE:
            return results
        leave_body()
        receiver = _resumer()
        if type(results) is not tuple or results:
            # A switch would keep the results alive until the next coroutine, but a
            # greenlet that ends releases them. This one has no frame, and so is cheap.
            receiver = greenlet([results].pop, receiver)
        del results
        getcurrent().gr_context = None
        _pool.idle.append(getcurrent())
        arguments = receiver.switch()
    return arguments


def _resumer() -> greenlet:
    parent = getcurrent().parent
    assert parent is not None
    return parent
