"""What the typed face of a generated library imports.

Stored files depend on every name here.
"""

from intopy.runtime.lua.interop.argument_types import (
    ArrayOf,
    Callback,
    MapOf,
    TableLike,
)
from intopy.runtime.lua.interop.coroutines import LuaCoroutine
from intopy.runtime.lua.interop.proxies import (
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
