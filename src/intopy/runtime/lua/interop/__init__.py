"""How Python sees Lua's values, and Lua sees Python's."""
