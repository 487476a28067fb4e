"""How Python sees Lua's values, and Lua sees Python's.

Stored files depend on every name here.
"""

from intopy.runtime.lua.face.proxies import (
    LuaCoroutine,
    LuaFunction,
    LuaObject,
    LuaTable,
)

__all__ = ["LuaCoroutine", "LuaFunction", "LuaObject", "LuaTable"]
