"""Ctrl-C where Python would not deliver it: on another thread, or after a finalizer."""

from _thread import get_ident
from collections.abc import Callable
from ctypes import c_ulong, py_object, pythonapi
from functools import partial


def _raising(thread: int, kind: type[BaseException]) -> Callable[[], object]:
    raise_in = pythonapi.PyThreadState_SetAsyncExc
    return partial(raise_in, c_ulong(thread), py_object(kind))


def interrupt_thread(thread: int) -> None:
    """Raises `KeyboardInterrupt` there, at its next step of Python."""
    _raising(thread, KeyboardInterrupt)()


class Postponed:
    """Once this is freed, its thread's next step of Python raises an exception."""

    __slots__ = ("__del__",)

    def __init__(self, kind: type[BaseException]) -> None:
        self.__del__ = _raising(get_ident(), kind)
