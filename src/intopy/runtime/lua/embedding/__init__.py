"""`LuaRuntime`: an independent Lua state inside a Python program."""
