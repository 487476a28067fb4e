"""What Lua 5.3 changes in `coroutine`."""

from intopy.runtime.lua.library import coroutines

close = None
isyieldable = coroutines.may_yield
