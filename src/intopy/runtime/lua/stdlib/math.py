"""Lua's `math` table."""

import math

from intopy.runtime import integers
from intopy.runtime.lua.library.numbers import math_functions
from intopy.runtime.lua.library.numbers.math_functions import *
from intopy.runtime.lua.library.numbers.math_random import *

abs = math_functions.lua_abs
atan2 = math_functions.atan
huge = math.inf
max = math_functions.lua_max
maxinteger = integers.MAX_INTEGER
min = math_functions.lua_min
mininteger = integers.MIN_INTEGER
pi = math.pi
pow = math_functions.lua_pow
type = math_functions.lua_type
