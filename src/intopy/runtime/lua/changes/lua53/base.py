"""The globals that Lua 5.3 changes."""

from intopy.runtime.lua.library import base

_VERSION = "Lua 5.3"
print = base.print_by_tostring
warn = None
