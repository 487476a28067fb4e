"""How Lua 5.2 changes the `os` library."""

from intopy.runtime.lua.library.system import dates

difftime = dates.loose_difftime
