"""pdb, stopping only in the lines of a source."""

from __future__ import annotations

import linecache
import os
from contextlib import suppress
from pdb import Pdb
from types import FrameType, TracebackType

from intopy.languages import registry
from intopy.runtime.cpython.bytecode import position_at


class Debugger(Pdb):
    def stop_here(self, frame: FrameType) -> bool:
        return _is_source(frame) and super().stop_here(frame)

    def user_call(self, frame: FrameType, argument_list: None) -> None:
        """Doesn't stop: the function's first line comes next anyway."""

    def user_line(self, frame: FrameType) -> None:
        if _stands_for_source(frame):
            super().user_line(frame)

    def user_return(self, frame: FrameType, return_value: object) -> None:
        if _stands_for_source(frame):
            super().user_return(frame, return_value)

    def lookupmodule(self, filename: str) -> str | None:
        """From Python 3.13, pdb takes `game.lua` for the module `lua` of a package."""
        if os.path.isfile(filename):
            _supply_lines(os.path.abspath(filename))
            return os.path.abspath(filename)
        return super().lookupmodule(filename)

    def get_stack(
        self, f: FrameType | None, t: TracebackType | None
    ) -> tuple[list[tuple[FrameType, int]], int]:
        stack, index = super().get_stack(f, t)
        current = stack[index][0]
        shown = [pair for pair in stack if _is_source(pair[0]) or pair[0] is current]
        return shown, [frame for frame, _ in shown].index(current)


def _stands_for_source(frame: FrameType) -> bool:
    """False in a module's prologue (site 0), and at a return past the last line."""
    code = frame.f_code
    line, _, site, _ = position_at(code, frame.f_lasti)
    _supply_lines(code.co_filename)
    return bool(site and linecache.getline(code.co_filename, line or 0))


def _supply_lines(path: str) -> None:
    """Python reads no line of a file that isn't UTF-8, though a source need not be."""
    language = None if path.endswith(".py") else registry.name_for(path)
    if language is None or linecache.getlines(path):
        return
    with suppress(OSError), open(path, "rb") as file:
        lines = [f"{it.decode(errors='replace')}\n" for it in file.read().splitlines()]
        for name in (path, os.path.abspath(path)):
            linecache.cache[name] = len(lines), None, lines, name


def _is_source(frame: FrameType) -> bool:
    name = frame.f_code.co_filename
    return not name.endswith(".py") and registry.name_for(name) is not None
