"""How Lua 5.1 changes the `package` library."""

from intopy.runtime.lua.library.older import environments

searchpath = None
seeall = environments.seeall
