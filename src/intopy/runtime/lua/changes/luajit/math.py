"""What LuaJIT changes in `math`."""

from intopy.runtime.lua.library.numbers import double_math, scaled_random

deg = double_math.luajit_deg
log = double_math.luajit_log
max = double_math.luajit_max
min = double_math.luajit_min
rad = double_math.luajit_rad
random = scaled_random.luajit_random
randomseed = scaled_random.luajit_randomseed

mod = None
