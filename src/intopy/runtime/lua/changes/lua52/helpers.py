"""What generated code calls where every number is a double."""

from intopy.runtime.lua.helpers import double_fallbacks
from intopy.runtime.lua.operations import double_operators, loops, stepped_loops
from intopy.runtime.typed_lua import doubles

add = double_operators.add
float_modulo = doubles.double_modulo
format_number = doubles.format_double
modulo = double_operators.modulo
multiply = double_operators.multiply
negate = double_operators.negate
numeric_range = stepped_loops.double_range
rounded = doubles.rounded
subtract = double_operators.subtract

# For optimised code.
call_on_numbers = double_fallbacks.call_on_numbers
operate = double_operators.operate
remainder = double_fallbacks.remainder
round_or_deoptimise = double_fallbacks.round_or_deoptimise
round_or_poison = double_fallbacks.round_or_poison
each_item = loops.each_raw_item
