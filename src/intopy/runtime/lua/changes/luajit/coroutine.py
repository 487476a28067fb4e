"""How LuaJIT changes the `coroutine` library."""

from intopy.runtime.lua.library import coroutines

create = coroutines.create
isyieldable = coroutines.isyieldable
wrap = coroutines.wrap
yield_ = coroutines.lua_yield
