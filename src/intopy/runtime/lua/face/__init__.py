"""How Python sees Lua's values, and Lua sees Python's.

Stored files depend on every name here.
"""

from intopy.runtime.lua.face.accepted import ArrayOf, Callback, MapOf, TableLike
from intopy.runtime.lua.face.coroutines import LuaCoroutine
from intopy.runtime.lua.face.proxies import (
    LuaFunction,
    LuaInstance,
    LuaObject,
    LuaTable,
)

__all__ = [
    "ArrayOf",
    "Callback",
    "LuaCoroutine",
    "LuaFunction",
    "LuaInstance",
    "LuaObject",
    "LuaTable",
    "MapOf",
    "TableLike",
]
