"""Taking counts off references, so that Python's collector sees another holder."""

from __future__ import annotations

import ctypes
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Final

_Counting: Final = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)
_increase: Final = _Counting(("Py_IncRef", ctypes.pythonapi))
_decrease: Final = _Counting(("Py_DecRef", ctypes.pythonapi))


class Loan:
    """Takes a count off each of some objects, until the next collection at the latest.

    It is garbage from the start, so that collection finalizes it before freeing any.
    """

    __slots__ = ("__del__", "repay", "_addresses", "_kept")

    repay: Callable[[], object]
    __del__: Callable[[], object]

    def __init__(self, holders: object, objects: Iterable[object]) -> None:
        self._kept = self, holders
        self._addresses = [*map(id, objects)]
        # It acts only once, and runs no Python code that might be interrupted.
        self.repay = self.__del__ = partial(deque, map(_increase, self._addresses), 0)

    def start(self) -> None:
        deque(map(_decrease, self._addresses), 0)
