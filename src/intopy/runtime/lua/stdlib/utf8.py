"""Lua's `utf8` table."""

from intopy.runtime.lua.library.strings import utf8_functions
from intopy.runtime.lua.library.strings.utf8_functions import *

charpattern = utf8_functions.CHARACTER_PATTERN
len = utf8_functions.lua_len
offset = utf8_functions.lua_offset
