"""How Lua 5.1 changes the `os` library."""

from intopy.runtime.lua.library.system import operating_system

execute = operating_system.execute_for_status
