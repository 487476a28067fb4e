"""Lua's `debug` table."""

from intopy.runtime.lua.library.debug_info import *
from intopy.runtime.lua.library.debug_values import *
