"""How Lua 5.1 changes the `debug` library."""

from intopy.runtime.lua.library.older import basics, environments

getfenv = environments.debug_getfenv
setfenv = environments.debug_setfenv
setmetatable = basics.debug_setmetatable
getuservalue = setuservalue = upvalueid = upvaluejoin = None
