"""How Lua 5.2 changes the `coroutine` library."""

isyieldable = None
