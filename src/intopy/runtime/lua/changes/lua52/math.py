"""What Lua 5.2 changes in `math`."""

from intopy.runtime.lua.library.numbers import double_math, scaled_random

atan = double_math.atan
atan2 = double_math.atan2
ceil = double_math.ceil
deg = double_math.deg
floor = double_math.floor
fmod = double_math.fmod
log = double_math.log
max = double_math.lua_max
min = double_math.lua_min
modf = double_math.modf
random = scaled_random.lua52_random
randomseed = scaled_random.lua52_randomseed

log10 = maxinteger = mininteger = tointeger = type = ult = None
