"""A progress bar or a status line, on a terminal only."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
