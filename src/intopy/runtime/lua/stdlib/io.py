"""Lua's `io` library. `open_standard_files` adds each state's three files."""

from intopy.runtime.lua.library.system.files import (
    close,
    flush,
    lines,
    popen,
    read,
    tmpfile,
    write,
)
from intopy.runtime.lua.library.system.files import io_input as input
from intopy.runtime.lua.library.system.files import io_open as open
from intopy.runtime.lua.library.system.files import io_output as output
from intopy.runtime.lua.library.system.files import io_type as type

__all__ = [
    "close",
    "flush",
    "input",
    "lines",
    "open",
    "output",
    "popen",
    "read",
    "tmpfile",
    "type",
    "write",
]
