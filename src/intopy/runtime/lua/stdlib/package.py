"""Lua's `package` table. `open_package` adds what each state has its own of."""

from intopy.runtime.lua.library import packages
from intopy.runtime.lua.library.packages import *

config = packages.CONFIG
