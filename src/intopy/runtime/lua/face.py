"""The types that a generated library's Python bindings import.

Stored files depend on this module's name, and on every name here.
"""

from intopy.runtime.lua.interop.argument_types import (
    ArrayOf,
    Callback,
    MapOf,
    TableLike,
)
from intopy.runtime.lua.interop.call_wrappers import LuaFunction
from intopy.runtime.lua.interop.coroutines import LuaCoroutine
from intopy.runtime.lua.interop.proxies import LuaInstance, LuaObject, LuaTable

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
