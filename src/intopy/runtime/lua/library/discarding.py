"""Freeing the stacks that nothing can resume, and when to look for them."""

from __future__ import annotations

import gc
from sys import getallocatedblocks
from types import NoneType
from typing import TYPE_CHECKING, Final

from intopy.runtime.lua.library.collector import collect_unasked
from intopy.runtime.lua.library.workers import Dismissal, workforce

if TYPE_CHECKING:
    from intopy.runtime.lua.library.fibers import Fiber, FiberThread

_FEW_STACKS: Final = 1000
# A stack takes about as much memory as this many of Python's objects.
_OBJECTS_PER_STACK: Final = 100
# With this many stacks, it is time to look for those that only they themselves keep.
crowd = _FEW_STACKS
_collected: Final[list[FiberThread]] = []


def free_after_collection(thread: FiberThread) -> None:
    """From Python 3.15, what a greenlet's frames hold may be in the list of garbage.
    That starts on the collector's C stack, which a switch puts out of reach."""
    _collected.append(thread)
    if _free_collected not in gc.callbacks:
        gc.callbacks.append(_free_collected)


def _free_collected(*_: object) -> None:
    gc.callbacks.remove(_free_collected)
    while _collected:
        _collected.pop().free_()


def thin_out() -> None:
    global crowd
    crowd = 2 * len(workforce)  # Finalizers may create coroutines.
    collect_unasked()
    room = getallocatedblocks() // _OBJECTS_PER_STACK
    crowd = len(workforce) + max(_FEW_STACKS, len(workforce), room)


# Freeing one coroutine may free others, which wait here rather than nest.
_discarded: Final[list[Fiber]] = []


def discard(fiber: Fiber) -> None:
    """Frees a stack that nothing can resume. No Lua code runs."""
    fiber.owner = NoneType  # A weak reference may outlast the finalizer's start.
    _discarded.append(fiber)
    if len(_discarded) > 1:
        return
    try:
        for waiting in _discarded:
            # Only the Python thread that started a greenlet can end it.
            try:
                waiting.attach()
                assert waiting.greenlet is not None
                waiting.greenlet.throw(Dismissal)
            except (ValueError, Dismissal):
                pass
            waiting.greenlet = waiting.awaited = None
    finally:
        _discarded.clear()
