"""Estimates of the memory in use, which fall when it is freed."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from time import perf_counter
from typing import Final

# Python counts its small objects, but not their sizes.
_AVERAGE_BLOCK: Final = 64
_REST_PER_READING: Final = 10


def bytes_in_use() -> int:
    return sys.getallocatedblocks() * _AVERAGE_BLOCK + bytes_in_large_objects()


def bytes_in_large_objects() -> int:
    """What `malloc` has given out, which only the GNU C library tells; otherwise 0."""
    return _malloc_meter()()


class Gauge:
    """Reads `bytes_in_large_objects` seldom, as a fragmented heap makes that slow."""

    def __init__(self) -> None:
        self._reading = 0
        self._due = 0.0

    def read(self, is_afresh: bool = False) -> int:
        if (start := perf_counter()) >= self._due or is_afresh:
            self._reading = bytes_in_large_objects()
            self._due = start + (perf_counter() - start) * _REST_PER_READING
        return self._reading


@cache
def _malloc_meter() -> Callable[[], int]:
    import ctypes

    class Statistics(ctypes.Structure):
        _fields_ = (("sizes", ctypes.c_size_t * 10),)

    statistics = getattr(ctypes.CDLL(None), "mallinfo2", None)
    if statistics is None:
        return int
    statistics.restype = Statistics

    def measure() -> int:
        sizes: list[int] = statistics().sizes[:]
        mapped, allocated = sizes[4], sizes[7]
        return mapped + allocated

    return measure
