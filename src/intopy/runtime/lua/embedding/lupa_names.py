"""Serving programs that were written for lupa."""

import sys
from contextlib import nullcontext
from types import ModuleType

from intopy.runtime.lua.embedding.runtime import LuaRuntime, lua_type
from intopy.runtime.typed_lua.public_errors import (
    LuaError,
    LuaMemoryError,
    LuaSyntaxError,
)


def stand_in_for_lupa() -> None:
    """Makes later imports of `lupa` and `lupa.lua54` give intopy's runtime."""
    module = ModuleType("lupa")
    vars(module).update(
        LuaError=LuaError,
        LuaMemoryError=LuaMemoryError,
        LuaRuntime=LuaRuntime,
        LuaSyntaxError=LuaSyntaxError,
        LUA_VERSION=LuaRuntime.lua_version,
        allow_lua_module_loading=nullcontext,
        lua_type=lua_type,
        lua54=module,
    )
    sys.modules["lupa"] = sys.modules["lupa.lua54"] = module
