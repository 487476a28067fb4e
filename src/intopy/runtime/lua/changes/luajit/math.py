"""What LuaJIT changes in `math`."""

from intopy.runtime.lua.library.numbers import (
    double_math,
    math_functions,
    scaled_random,
)

deg = math_functions.deg
log = double_math.luajit_log
max = double_math.luajit_max
min = double_math.luajit_min
random = scaled_random.luajit_random
randomseed = scaled_random.luajit_randomseed

mod = None
