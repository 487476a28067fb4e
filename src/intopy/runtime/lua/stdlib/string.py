"""Lua's `string` table."""

from intopy.runtime.lua.library.strings import basics, formatting
from intopy.runtime.lua.library.strings.basics import *
from intopy.runtime.lua.library.strings.packing import *
from intopy.runtime.lua.library.strings.replacing import *
from intopy.runtime.lua.library.strings.searching import *
from intopy.runtime.lua.loader import dumping

dump = dumping.dump
format = formatting.lua_format
len = basics.lua_len
