"""Lua's `math` library."""

from math import inf as huge
from math import pi

from intopy.runtime.lua.core.values import MAX_INTEGER as maxinteger
from intopy.runtime.lua.core.values import MIN_INTEGER as mininteger
from intopy.runtime.lua.library.numbers.math_functions import (
    acos,
    asin,
    atan,
    ceil,
    cos,
    cosh,
    deg,
    exp,
    floor,
    fmod,
    frexp,
    ldexp,
    log,
    log10,
    modf,
    rad,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
    tointeger,
    ult,
)
from intopy.runtime.lua.library.numbers.math_functions import atan as atan2
from intopy.runtime.lua.library.numbers.math_functions import lua_abs as abs
from intopy.runtime.lua.library.numbers.math_functions import lua_max as max
from intopy.runtime.lua.library.numbers.math_functions import lua_min as min
from intopy.runtime.lua.library.numbers.math_functions import lua_pow as pow
from intopy.runtime.lua.library.numbers.math_functions import lua_type as type
from intopy.runtime.lua.library.numbers.math_random import random, randomseed

__all__ = [
    "abs",
    "acos",
    "asin",
    "atan",
    "atan2",
    "ceil",
    "cos",
    "cosh",
    "deg",
    "exp",
    "floor",
    "fmod",
    "frexp",
    "huge",
    "ldexp",
    "log",
    "log10",
    "max",
    "maxinteger",
    "min",
    "mininteger",
    "modf",
    "pi",
    "pow",
    "rad",
    "random",
    "randomseed",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "tointeger",
    "type",
    "ult",
]
