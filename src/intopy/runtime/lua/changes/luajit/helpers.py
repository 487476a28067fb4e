"""What generated code calls for LuaJIT, in place of Lua 5.1's helpers."""

from intopy.runtime.lua.operations import stepped_loops
from intopy.runtime.typed_lua import doubles

format_number = doubles.format_luajit_double
numeric_range = stepped_loops.luajit_range
