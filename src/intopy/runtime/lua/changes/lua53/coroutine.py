"""What Lua 5.3 changes in `coroutine`."""

close = None
