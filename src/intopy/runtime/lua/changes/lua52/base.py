"""The globals that Lua 5.2 changes."""

from intopy.runtime.lua.library.numbers import double_conversions

_VERSION = "Lua 5.2"
tonumber = double_conversions.lua52_tonumber
