"""The globals that Lua 5.1 changes."""

from intopy.runtime.lua.library import garbage_collection, sequences
from intopy.runtime.lua.library.numbers import double_conversions
from intopy.runtime.lua.library.older import basics, environments

_VERSION = "Lua 5.1"
tonumber = double_conversions.lua51_tonumber
gcinfo = basics.gcinfo
getfenv = environments.getfenv
load = basics.load
loadfile = basics.loadfile
loadstring = basics.loadstring
module = environments.module
newproxy = basics.newproxy
rawlen = None
setfenv = environments.setfenv
unpack = sequences.unpack
xpcall = basics.xpcall_alone
collectgarbage = garbage_collection.collectgarbage
