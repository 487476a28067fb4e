"""How LuaJIT changes the `table` library."""

from intopy.runtime.lua.library.older import tables

move = tables.move
setn = None
