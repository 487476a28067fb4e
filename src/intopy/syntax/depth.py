"""Recursion over deeply nested input, whatever Python's recursion limit."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final, TypeVar, TypeVarTuple

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

# A level may take up to about twenty frames of the default thousand.
_LEVELS_PER_STACK: Final = 40


class Descent:
    """Counts the levels of one recursive pass, and moves to another thread when deep.

    The limit belongs to the host program, but each thread has its own count.
    """

    def __init__(self) -> None:
        self.depth = 0
        # A boundary keeps its thread until the pass leaves the boundary before it.
        self._threads: dict[int, ThreadPoolExecutor] = {}

    def into(
        self, step: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        self.depth += 1
        try:
            if self.depth % _LEVELS_PER_STACK:
                return step(*arguments)
            return self._thread().submit(lambda: step(*arguments)).result()
        finally:
            self.depth -= 1
            if self._threads and self.depth % _LEVELS_PER_STACK == 0:
                self._release(self.depth + _LEVELS_PER_STACK)

    def _thread(self) -> ThreadPoolExecutor:
        from concurrent.futures import ThreadPoolExecutor

        if self.depth not in self._threads:
            self._threads[self.depth] = ThreadPoolExecutor(max_workers=1)
        return self._threads[self.depth]

    def _release(self, depth: int) -> None:
        if depth in self._threads:
            self._threads.pop(depth).shutdown()


def on_fresh_stack(
    step: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(max_workers=1) as executor:
        return executor.submit(lambda: step(*arguments)).result()
