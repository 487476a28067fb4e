"""Letting one thread recurse further than the host's recursion limit.

On 3.11 the limit is all that guards a thread's C stack, and a thread that finds itself
past it aborts the process. So it is left alone, and the thread's own count is lowered.

From 3.12 no function reaches that count, so the limit of every thread has to rise for a
while. Those releases guard C stacks by other means, and a thread that is past the limit
when it falls again gets a `RecursionError`.
"""

from __future__ import annotations

import _thread
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat, starmap
from typing import Final

_HIGHEST_LIMIT: Final = 2**31 - 1


if sys.version_info < (3, 12):

    class _Credit(_thread._local):
        frames = 0

    _credit: Final = _Credit()

    def allowed_depth() -> int:
        return sys.getrecursionlimit() + _credit.frames

    def prepare_thread(depth: int) -> None:
        """Spares `allow_depth` its work on a thread that will often need this depth."""
        _add_credit(max(depth - allowed_depth(), 0))

    @contextmanager
    def allow_depth(depth: int) -> Iterator[None]:
        """In the block, the running thread may have at least that many frames."""
        frames = max(min(depth, _HIGHEST_LIMIT) - allowed_depth(), 0)
        _add_credit(frames)
        try:
            yield
        finally:
            _add_credit(-frames)

    def _add_credit(frames: int) -> None:
        if not frames:
            return
        from ctypes import pythonapi

        # Each of these C functions moves the running thread's count by one.
        if frames > 0:
            calls = starmap(pythonapi.Py_LeaveRecursiveCall, repeat((), frames))
        else:
            calls = starmap(pythonapi.Py_EnterRecursiveCall, repeat([b""], -frames))
        deque(calls, maxlen=0)
        _credit.frames += frames

else:
    _changing: Final = _thread.RLock()
    # While the limit is raised: the host's own, then the depth that each block needs.
    _depths: Final[list[int]] = []

    def allowed_depth() -> int:
        return sys.getrecursionlimit()

    def prepare_thread(depth: int) -> None:
        pass

    @contextmanager
    def allow_depth(depth: int) -> Iterator[None]:
        depth = min(depth, _HIGHEST_LIMIT)
        with _changing:
            _note_hosts_limit()
            _depths.append(depth)
            sys.setrecursionlimit(max(_depths))
        try:
            yield
        finally:
            with _changing:
                _note_hosts_limit()
                del _depths[_depths.index(depth, 1)]
                sys.setrecursionlimit(max(_depths))

    def _note_hosts_limit() -> None:
        """The host may set its limit at any time, even while ours is in force."""
        if (limit := sys.getrecursionlimit()) != max(_depths, default=0):
            _depths[:1] = [limit]
