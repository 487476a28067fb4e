"""How LuaJIT changes the `string` library."""

gfind = None
