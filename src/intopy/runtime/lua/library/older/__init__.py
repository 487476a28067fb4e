"""The functions that only Lua 5.1, 5.2 or LuaJIT has, or has in another form."""
