"""Lua's `coroutine` table."""

from intopy.runtime.lua.library import coroutines
from intopy.runtime.lua.library.coroutines import *

yield_ = coroutines.lua_yield
