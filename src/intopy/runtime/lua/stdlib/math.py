"""Lua's `math` library."""

from math import inf as huge
from math import pi

from intopy.runtime.lua.library.math_functions import (
    acos,
    asin,
    atan,
    ceil,
    cos,
    deg,
    exp,
    floor,
    fmod,
    log,
    modf,
    rad,
    sin,
    sqrt,
    tan,
    tointeger,
    ult,
)
from intopy.runtime.lua.library.math_functions import lua_abs as abs
from intopy.runtime.lua.library.math_functions import lua_max as max
from intopy.runtime.lua.library.math_functions import lua_min as min
from intopy.runtime.lua.library.math_functions import lua_type as type
from intopy.runtime.lua.library.math_random import random, randomseed
from intopy.runtime.lua.values import MAX_INTEGER as maxinteger
from intopy.runtime.lua.values import MIN_INTEGER as mininteger

__all__ = [
    "abs",
    "acos",
    "asin",
    "atan",
    "ceil",
    "cos",
    "deg",
    "exp",
    "floor",
    "fmod",
    "huge",
    "log",
    "max",
    "maxinteger",
    "min",
    "mininteger",
    "modf",
    "pi",
    "rad",
    "random",
    "randomseed",
    "sin",
    "sqrt",
    "tan",
    "tointeger",
    "type",
    "ult",
]
