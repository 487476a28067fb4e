"""Recursion over deeply nested input, whatever Python's recursion limit."""

from collections.abc import Callable
from typing import Final, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

# A level may take up to about fifteen frames of the default thousand.
_LEVELS_PER_STACK: Final = 50


class Descent:
    """Counts the levels of one recursive pass, and moves to a new thread when deep.

    The limit belongs to the host program, but each thread has its own count.
    """

    def __init__(self) -> None:
        self.depth = 0

    def into(
        self, step: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        self.depth += 1
        try:
            if self.depth % _LEVELS_PER_STACK:
                return step(*arguments)
            return on_fresh_stack(step, *arguments)
        finally:
            self.depth -= 1


def on_fresh_stack(
    step: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(max_workers=1) as executor:
        return executor.submit(lambda: step(*arguments)).result()
