"""How Lua 5.1 changes the `string` library."""

from intopy.runtime.lua.library.strings import searching

gfind = searching.gmatch
