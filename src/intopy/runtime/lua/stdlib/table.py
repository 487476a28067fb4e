"""Lua's `table` table."""

from intopy.runtime.lua.library.sequences import *
from intopy.runtime.lua.library.sorting import *
