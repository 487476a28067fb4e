"""The globals that LuaJIT changes."""

from intopy.runtime.lua.library import errors
from intopy.runtime.lua.library.numbers import double_conversions
from intopy.runtime.lua.library.older import basics

load = loadstring = basics.luajit_load
loadfile = basics.luajit_loadfile
tonumber = double_conversions.luajit_tonumber
xpcall = errors.xpcall
