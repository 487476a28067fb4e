"""Lua's `os` library."""

from intopy.runtime.lua.library.system.dates import clock, date, difftime
from intopy.runtime.lua.library.system.dates import os_time as time
from intopy.runtime.lua.library.system.operating_system import (
    execute,
    getenv,
    remove,
    rename,
    setlocale,
    tmpname,
)
from intopy.runtime.lua.library.system.operating_system import os_exit as exit

__all__ = [
    "clock",
    "date",
    "difftime",
    "execute",
    "exit",
    "getenv",
    "remove",
    "rename",
    "setlocale",
    "time",
    "tmpname",
]
