"""How Lua 5.1 changes the `package` library."""

from intopy.runtime.lua.library import packages
from intopy.runtime.lua.library.older import environments

config = packages.CONFIG.rstrip("\n")
searchpath = None
seeall = environments.seeall
