"""How LuaJIT changes the `debug` library."""

from intopy.runtime.lua.library import debug_values

upvalueid = debug_values.upvalueid
upvaluejoin = debug_values.upvaluejoin
