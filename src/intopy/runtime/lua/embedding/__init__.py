"""`LuaRuntime`: a state of a Python host's own."""
