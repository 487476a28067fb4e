"""Recursion over deeply nested input, whatever Python's recursion limit."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Final, TypeVar, TypeVarTuple

from intopy.runtime.cpython.recursion_limit import allow_depth, allowed_depth
from intopy.runtime.deep_threads import is_memory_scarce

Arguments = TypeVarTuple("Arguments")
First = TypeVar("First")
Second = TypeVar("Second")
Result = TypeVar("Result")

_FRAMES_PER_STACK: Final = 1000
# A level may take up to about twenty frames.
_LEVELS_PER_STACK: Final = 40


class _FreshStack:
    """A new thread, or if none can start, a higher recursion limit for this one."""

    def __init__(self) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._thread = None if is_memory_scarce() else ThreadPoolExecutor(max_workers=1)

    def run(self, step: Callable[[], Result]) -> Result:
        if self._thread is not None:
            try:
                future = self._thread.submit(step)
            except RuntimeError:  # It can't start.
                self._thread = None
            else:
                return future.result()
        with allow_depth(allowed_depth() + _FRAMES_PER_STACK):
            return step()

    def close(self) -> None:
        if self._thread is not None:
            self._thread.shutdown()


class Descent:
    """Counts the levels of one recursive pass, and moves to a fresh stack when deep.

    The recursion limit is the host program's to set. Each thread counts its own frames
    against it, so a new thread has room again.
    """

    def __init__(self) -> None:
        self.depth = 0
        # By the depth at which each starts. One is kept until the pass has climbed back
        # a whole stack, so that siblings at that depth don't each start a thread.
        self._stacks: dict[int, _FreshStack] = {}

    def into(
        self, step: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        outer = self.depth
        self.depth = outer + 1
        try:
            if self.depth % _LEVELS_PER_STACK:
                return step(*arguments)
            return self._stack().run(partial(step, *arguments))
        finally:
            self.depth = outer
            if self._stacks and outer % _LEVELS_PER_STACK == 0:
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

    def _stack(self) -> _FreshStack:
        if self.depth not in self._stacks:
            self._stacks[self.depth] = _FreshStack()
        return self._stacks[self.depth]

    def _release(self, depth: int) -> None:
        if depth in self._stacks:
            self._stacks.pop(depth).close()


def on_fresh_stack(
    step: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    with closing(_FreshStack()) as stack:
        return stack.run(partial(step, *arguments))
