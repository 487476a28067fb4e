"""Work that is done when an object is freed, and that loses no interrupt.

Python ignores what a `__del__` raises, and Ctrl-C may strike before its first `try`.
A suspended generator is already inside one, and is resumed when it is freed.
"""

from __future__ import annotations

import gc
import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial


def when_freed(action: Callable[[], None]) -> object:
    """An object that calls `action` when it is freed, unless Python is exiting."""
    waiting = _wait(action, sys.is_finalizing)
    next(waiting)
    return waiting


def _wait(action: Callable[[], None], is_exiting: Callable[[], bool]) -> Iterator[None]:
    try:
        try:
            yield
        except GeneratorExit:
            if not is_exiting():
                action()
    except RecursionError:
        pass
    except (KeyboardInterrupt, SystemExit) as error:
        from intopy.runtime.cpython.interrupts import Postponed

        # Either would keep this frame, whose end must free the variable.
        error.__traceback__ = error.__context__ = None
        _freed_last = Postponed(type(error))


class _Sentinel:
    """Garbage that only a collection can free. Its finalizer runs no Python code."""

    __slots__ = ("itself", "__del__")

    def __init__(self, finalizer: Callable[[], object]) -> None:
        self.itself, self.__del__ = self, finalizer


class FullCollections:
    """Calls an action after a collection of the oldest objects.

    An entry in `gc.callbacks` would run after each young collection too. So one is put
    there only by a sentinel, which is kept until it is old, and then dropped.
    """

    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action
        # As a callback, `pop` frees what is here at the phase that it is kept under.
        self._waiting: dict[str, object] = {}
        self._callback = self._waiting.pop
        self._ageing: deque[_Sentinel] = deque()

    def await_next(self) -> None:
        if not self._waiting:
            self._waiting["stop"] = when_freed(self._call)
            while len(self._ageing) < 3:
                self._ageing.append(
                    _Sentinel(partial(gc.callbacks.append, self._callback))
                )
            self._ageing.popleft()

    def _call(self) -> None:
        while self._callback in gc.callbacks:
            gc.callbacks.remove(self._callback)
        self._action()
