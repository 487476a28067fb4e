"""How LuaJIT differs from Lua 5.1."""
