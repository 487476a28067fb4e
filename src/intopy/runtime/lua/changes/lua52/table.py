"""How Lua 5.2 changes the `table` library."""

move = None
