"""Sparing deep calls the cost of CPython's small blocks of frames."""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def with_room_for_frames(program: Callable[[], Result], words: int) -> Result:
    """CPython keeps frames in blocks of 16 KiB, and a call that crosses into a new one
    pays to map it and unmap it. One frame whose size is a huge power of two gets a
    block of twice that instead, and all later frames share the other half.
    """

    def call() -> Result:
        return program()

    call.__code__ = call.__code__.replace(co_stacksize=1 << (words - 1).bit_length())
    return call()
