"""Python's collection, in a process that has coroutines.

Before Python 3.15 it can't see into a greenlet, and takes all that its frames hold to
be in use. So for one collection those references are lent to the coroutine's Lua value:
it holds them, and the frames' own counts are taken off. A coroutine that proves to be
garbage is freed afterwards, unless a finalizer of Lua's may still use it.
"""

from __future__ import annotations

import gc
from collections.abc import Callable, Sequence
from weakref import ref

from greenlet import getcurrent, greenlet

from intopy.runtime.frames import held_by
from intopy.runtime.lending import Loan
from intopy.runtime.lua.library.fibers import Fiber, FiberThread
from intopy.runtime.lua.threads import ANYONE
from intopy.runtime.pausing import collector_paused


class _Keeper:
    """Python finalizes an object only once, so this does it for a resurrected one."""

    __slots__ = ("thread",)

    def __init__(self, thread: FiberThread) -> None:
        self.thread = thread

    def __del__(self) -> None:
        self.thread.__del__()


def collect(resurrected: Callable[[], Sequence[object]]) -> None:
    """`resurrected` tells, afterwards, of garbage that finalizers are yet to use."""
    if FiberThread.dropped_ is not None:
        return  # Python is already collecting.
    dropped: list[FiberThread] = []
    lenders: list[Fiber] = []
    try:
        # A finalizer might resume the frames that are being read.
        with collector_paused():
            FiberThread.dropped_ = dropped
            _lend_all(lenders)
            gc.collect()
    finally:
        FiberThread.dropped_ = None
        for fiber in lenders:
            fiber.end_loan()
        _sort_out(dropped, _reached_from(resurrected() if dropped else ()))
        for fiber in lenders:
            if (thread := fiber.owner()) is not None:
                thread.held_ = ()
    if dropped:
        dropped.clear()
        gc.collect()


def _lend_all(lenders: list[Fiber]) -> None:
    home = _main_greenlet(getcurrent())
    threads: list[FiberThread] = []
    for thread in gc.get_referrers(FiberThread):
        if type(thread) is not FiberThread or not hasattr(thread, "strand_"):
            continue
        fiber = thread.strand_
        stack = fiber.greenlet
        # Another Python thread might resume its own at any moment. And from Python
        # 3.15 greenlet itself shows its frames to the collector.
        if (
            stack
            and fiber.awaited is not None
            and not gc.is_tracked(stack)
            and _main_greenlet(stack) is home
        ):
            fiber.end_loan()  # An interruption may have left one.
            fiber.awaited = ANYONE  # A resume must then attach it, which ends the loan.
            thread.held_ = held_by(stack.gr_frame)
            threads.append(thread)
    loan = Loan(threads, (each for thread in threads for each in thread.held_))
    lenders += (thread.strand_ for thread in threads)
    for fiber in lenders:
        fiber.repay = loan.repay
    loan.start()


def _main_greenlet(stack: greenlet) -> greenlet:
    while stack.parent is not None:
        stack = stack.parent
    return stack


def _reached_from(objects: Sequence[object]) -> dict[int, object]:
    reached: dict[int, object] = {}
    while objects:
        found = {id(each): each for each in objects if id(each) not in reached}
        reached |= found
        objects = [*filter(gc.is_tracked, gc.get_referents(*found.values()))]
    return reached


def _sort_out(dropped: list[FiberThread], needed: dict[int, object]) -> None:
    for thread in dropped:
        thread.held_ = ()
        if id(thread) in needed:
            thread.strand_.owner = ref(thread)
            thread.keeper_ = _Keeper(thread)
        else:
            thread.free_()
