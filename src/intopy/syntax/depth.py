"""Recursion over deeply nested input, whatever Python's recursion limit."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Final, TypeVar, TypeVarTuple

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Arguments = TypeVarTuple("Arguments")
First = TypeVar("First")
Second = TypeVar("Second")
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
        outer = self.depth
        self.depth = outer + 1
        try:
            if self.depth % _LEVELS_PER_STACK:
                return step(*arguments)
            return self._thread().submit(partial(step, *arguments)).result()
        finally:
            self.depth = outer
            if self._threads and outer % _LEVELS_PER_STACK == 0:
                self._release(outer + _LEVELS_PER_STACK)

    def visit(
        self, step: Callable[[First, Second], Result], first: First, second: Second
    ) -> Result:
        """`into` for two arguments, which CPython passes far quicker than a tuple."""
        outer = self.depth
        if (outer + 1) % _LEVELS_PER_STACK <= 1:
            return self.into(step, first, second)
        self.depth = outer + 1
        try:
            return step(first, second)
        finally:
            self.depth = outer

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
