"""The globals that Lua 5.1 changes."""

from intopy.runtime.lua.library.numbers import double_conversions

_VERSION = "Lua 5.1"
tonumber = double_conversions.lua51_tonumber
