"""Ctrl-C for work on another thread than the main one, which alone gets signals."""

import signal
from _thread import get_ident
from collections.abc import Iterator
from contextlib import contextmanager

from intopy.runtime.cpython.interrupts import interrupt_thread


class Interrupter:
    """Make it on the main thread. Outside `stoppable`, Ctrl-C does nothing."""

    def __init__(self) -> None:
        self._thread: int | None = None
        self._presses = 0
        signal.signal(signal.SIGINT, self._on_signal)

    @contextmanager
    def stoppable(self) -> Iterator[None]:
        """Ctrl-C raises `KeyboardInterrupt` in the block, at its next Python step."""
        self._presses = 0
        try:
            self._thread = get_ident()
            yield
        finally:
            self._thread = None

    def _on_signal(self, *_: object) -> None:
        thread = self._thread
        if thread is None:
            return
        self._presses += 1
        if self._presses > 2:
            # The thread is blocked in a system call, so end the whole process.
            raise KeyboardInterrupt
        interrupt_thread(thread)
