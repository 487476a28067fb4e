"""How Lua 5.1 changes the `coroutine` library."""

from intopy.runtime.lua.library.older import coroutines

create = coroutines.create
running = coroutines.running
wrap = coroutines.wrap
yield_ = coroutines.lua_yield
