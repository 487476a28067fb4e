"""Starting a thread with as large a stack as the system can spare."""

from __future__ import annotations

import _thread
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Final

# In frames. It is a little more than the `lua` command allows.
FULL_DEPTH: Final = 480_000
# In bytes. On Python 3.11 a frame may take 400. Only the part in use takes memory.
_FULL_STACK: Final = 512 << 20
# Python refuses 256 MiB or more on Windows.
_STACK_SIZES: Final = (_FULL_STACK, 255 << 20, 128 << 20, 64 << 20, 32 << 20, 16 << 20)
# A stack counts in full against a cap such as `ulimit -v`, so it takes only a fifth.
_SHARE_OF_CAP: Final = 5
_SIGNAL_SECONDS: Final = 0.1

# `stack_size` is a setting of the whole process.
_sizing: Final = _thread.allocate_lock()


def start_deep_thread(run: Callable[[int], object]) -> int | None:
    """Has a new thread call `run` with the number of frames that its stack can hold.

    Gives the thread's id, or None if no such thread can be had.
    """
    largest = _largest_stack()
    for size in _STACK_SIZES:
        if size <= largest:
            # The system may reject the size, or have no thread to give.
            with suppress(ValueError, RuntimeError):
                return _start(run, size)
    return None


def is_memory_scarce() -> bool:
    """Whether a cap leaves too little for threads to take their stacks freely."""
    return _largest_stack() < _FULL_STACK // 2


def _largest_stack() -> int:
    caps = [sys.maxsize]
    if sys.platform != "win32" and sys.platform != "emscripten":
        from resource import RLIM_INFINITY, RLIMIT_AS, RLIMIT_DATA, getrlimit

        limits = (getrlimit(kind)[0] for kind in (RLIMIT_AS, RLIMIT_DATA))
        caps += (limit for limit in limits if limit != RLIM_INFINITY)
    return min(caps) // _SHARE_OF_CAP


def _start(run: Callable[[int], object], size: int) -> int:
    with _sizing:
        usual = _thread.stack_size(size)
        try:
            return _thread.start_new_thread(run, (FULL_DEPTH * size // _FULL_STACK,))
        finally:
            _thread.stack_size(usual)


def has_finished(running: _thread.LockType) -> bool:
    """Waits a little for a thread to release the lock.

    An endless wait would miss a signal that came just before it or to another thread,
    and on Windows every signal.
    """
    return running.acquire(timeout=_SIGNAL_SECONDS)
