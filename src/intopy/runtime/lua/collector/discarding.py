"""Freeing the stacks of coroutines that nothing can resume. No Lua code runs.

Only the Python thread that started a stack can unwind it. So a dropped coroutine joins
that thread's queue, which is emptied when it next starts one, collects, or ends.
"""

from __future__ import annotations

from _thread import _local
from typing import Final, Protocol


class Stack(Protocol):
    def unwind(self) -> None: ...


class _Queues(_local):
    def __init__(self) -> None:
        self.dropped: list[Stack] = []


queues: Final = _Queues()


def free_dropped() -> None:
    # Freeing one may drop others.
    dropped = queues.dropped
    while dropped:
        stack = dropped.pop()
        try:
            stack.unwind()
        except BaseException:
            dropped.append(stack)
            raise
