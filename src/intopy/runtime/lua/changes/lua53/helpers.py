"""What generated code calls for Lua 5.3, in place of Lua 5.4's helpers."""

from intopy.runtime.lua.operations import operators, stepped_loops
from intopy.runtime.typed_lua import arithmetic

float_power = arithmetic.c_power
numeric_range = stepped_loops.lua53_range
power = operators.lua53_power
