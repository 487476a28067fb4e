"""What Lua 5.5 adds to `table`."""

from intopy.runtime.lua.library import newer

create = newer.create_table
