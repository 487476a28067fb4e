"""What generated code calls for Lua 5.3, in place of Lua 5.4's helpers."""

from intopy.runtime.lua.operations import stepped_loops

numeric_range = stepped_loops.lua53_range
