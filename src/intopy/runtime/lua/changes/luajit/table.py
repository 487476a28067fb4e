"""How LuaJIT changes the `table` library."""

from intopy.runtime.lua.library import sequences

move = sequences.move
setn = None
