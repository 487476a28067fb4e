"""The globals that Lua 5.2 changes."""

from intopy.runtime.lua.library import garbage_collection
from intopy.runtime.lua.library.numbers import double_conversions
from intopy.runtime.lua.library.older import basics

_VERSION = "Lua 5.2"
tonumber = double_conversions.lua52_tonumber
xpcall = basics.xpcall
collectgarbage = garbage_collection.collectgarbage_with_bytes
