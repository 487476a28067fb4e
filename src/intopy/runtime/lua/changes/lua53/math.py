"""What Lua 5.3 changes in `math`."""

from intopy.runtime.lua.library.numbers import scaled_random

random = scaled_random.lua53_random
randomseed = scaled_random.lua53_randomseed
