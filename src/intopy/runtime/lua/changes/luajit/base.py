"""The globals that LuaJIT changes."""

from intopy.runtime.lua.library.numbers import double_conversions

tonumber = double_conversions.luajit_tonumber
