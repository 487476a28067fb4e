"""The references that a paused stack holds, and their counts."""

from __future__ import annotations

import ctypes
import gc
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from types import FrameType
from typing import Final

from intopy.runtime.frames import _FRAME_FUNCTION, _FRAME_LOCALS, _data_of, _word_at

# The collector already sees the frames of generators and of their kin.
_RESUMABLE: Final = 0x20 | 0x80 | 0x200
# From Python 3.14, these bits mark a reference that is not counted.
_TAGS: Final = 3
_Counting: Final = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)
_increase: Final = _Counting(("Py_IncRef", ctypes.pythonapi))
_decrease: Final = _Counting(("Py_DecRef", ctypes.pythonapi))


def held_by(frame: FrameType | None) -> list[object]:
    """The functions and variables of a frame and its callers, if they hold others."""
    addresses: list[int] = []
    while frame is not None:
        code, data = frame.f_code, _data_of(frame)
        if not code.co_flags & _RESUMABLE:
            count = len({*code.co_varnames, *code.co_cellvars}) + len(code.co_freevars)
            addresses += (ctypes.c_size_t * count).from_address(data + _FRAME_LOCALS)
            addresses.append(_word_at(data + _FRAME_FUNCTION))
        frame = frame.f_back
    counted = [address for address in addresses if address and not address & _TAGS]
    words = (ctypes.c_size_t * len(counted))(*counted)
    objects = (ctypes.py_object * len(counted)).from_buffer(words)
    return [*filter(gc.is_tracked, objects)]


class Loan:
    """Takes a count off each of some objects, until the next collection at the latest.

    It is garbage from the start, so that collection finalizes it before freeing any.
    """

    __slots__ = ("__del__", "repay", "_addresses", "_kept")

    def __init__(self, holders: object, objects: Iterable[object]) -> None:
        self._kept = self, holders
        self._addresses = [*map(id, objects)]
        # It acts only once, and runs no Python code that might be interrupted.
        increases = map(_increase, self._addresses)
        self.__del__: Callable[[], object] = partial(deque, increases, 0)
        self.repay = self.__del__

    def start(self) -> None:
        deque(map(_decrease, self._addresses), 0)
