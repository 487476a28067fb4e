"""How Lua 5.2 changes the `string` library."""

pack = packsize = unpack = None
