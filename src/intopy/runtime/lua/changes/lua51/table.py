"""How Lua 5.1 changes the `table` library."""

from intopy.runtime.lua.library.older import tables

foreach = tables.foreach
foreachi = tables.foreachi
getn = tables.getn
maxn = tables.maxn
remove = tables.remove
setn = tables.setn
pack = unpack = None
