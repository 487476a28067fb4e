"""How LuaJIT changes the `package` library."""

from intopy.runtime.lua.library import packages

searchpath = packages.searchpath
