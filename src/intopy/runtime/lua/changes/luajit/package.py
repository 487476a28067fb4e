"""How LuaJIT changes the `package` library."""

from intopy.runtime.lua.library import packages

config = packages.CONFIG
searchpath = packages.searchpath
