"""What Lua 5.1 changes in `math`."""

from intopy.runtime.lua.library.numbers import (
    double_math,
    math_functions,
    scaled_random,
)

log = double_math.natural_log
log10 = math_functions.log10
mod = double_math.fmod
random = scaled_random.lua51_random
randomseed = scaled_random.lua51_randomseed
