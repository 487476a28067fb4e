"""Running Lua inside a Python program."""

from intopy.data import dump, dumps, load, loads
from intopy.runtime.deep_calls import with_full_depth
from intopy.runtime.lua.core.public_errors import (
    LuaDataError,
    LuaError,
    LuaLimitError,
    LuaMemoryError,
    LuaSyntaxError,
)
from intopy.runtime.lua.embedding.lupa_names import stand_in_for_lupa
from intopy.runtime.lua.embedding.runtime import LuaRuntime, lua_type, to_python
from intopy.runtime.lua.face import LuaCoroutine, LuaFunction, LuaObject, LuaTable

__all__ = [
    "LuaCoroutine",
    "LuaDataError",
    "LuaError",
    "LuaFunction",
    "LuaLimitError",
    "LuaMemoryError",
    "LuaObject",
    "LuaRuntime",
    "LuaSyntaxError",
    "LuaTable",
    "dump",
    "dumps",
    "load",
    "loads",
    "lua_type",
    "stand_in_for_lupa",
    "to_python",
    "with_full_depth",
]
