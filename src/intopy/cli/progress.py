"""A progress bar or a status line, on a terminal only."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread
from typing import Final

from intopy.emit.literals import visible
from intopy.host.terminal import takes_escapes

_BAR: Final = 24
_ERASE: Final = "\r\x1b[K"


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Gives a function that replaces the line's text."""
    if not takes_escapes(sys.stderr):
        yield lambda text: None
        return

    def replace(text: str) -> None:
        width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        print(_ERASE + visible(text)[: width - 1], end="", file=sys.stderr, flush=True)

    try:
        yield replace
    finally:
        replace("")


@contextmanager
def timed_status() -> Iterator[Callable[[str], None]]:
    """The same, with a count of seconds that goes on through a long step."""
    start, ended, drawing, latest = time.monotonic(), Event(), Lock(), ""

    def show(text: str | None = None) -> None:
        nonlocal latest
        with drawing:
            latest = latest if text is None else text
            if latest or text is not None:
                replace(latest and f"[{time.monotonic() - start:.0f} s] {latest}")

    def tick() -> None:
        while not ended.wait(1):
            show()

    with status_line() as replace:
        clock = Thread(target=tick, daemon=True)
        clock.start()
        try:
            yield show
        finally:
            ended.set()
            clock.join()


@contextmanager
def progress(total: int) -> Iterator[Callable[[str], None]]:
    """Gives a function to call with the name of each thing that is done."""
    if total < 2:
        yield lambda name: None
        return
    done = -1

    def advance(name: str) -> None:
        nonlocal done
        done += 1
        bar = "#" * (_BAR * done // total)
        replace(f"[{bar:<{_BAR}}] {done}/{total} {name}")

    with status_line() as replace:
        advance("")
        yield advance
