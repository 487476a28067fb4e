"""What Lua 5.5 changes in `coroutine`."""

from intopy.runtime.lua.library import newer

close = newer.close_coroutine
