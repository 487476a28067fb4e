"""Serving programs that were written for lupa."""

import sys
from contextlib import nullcontext
from functools import partialmethod
from types import ModuleType
from typing import Final

from intopy.runtime.lua.core.versions import VERSIONS, Version, version_named
from intopy.runtime.lua.embedding.runtime import LuaRuntime, lua_type
from intopy.runtime.typed_lua.public_errors import (
    LuaError,
    LuaMemoryError,
    LuaSyntaxError,
)

_MODULES: Final = {
    "lua51": "5.1",
    "lua52": "5.2",
    "lua53": "5.3",
    "lua54": "5.4",
    "lua55": "5.5",
    "luajit21": "jit",
}


def stand_in_for_lupa(version: str = "5.4") -> None:
    """Makes later imports of `lupa`, `lupa.lua51` and so on give intopy's runtime.

    `version` is that of `lupa` itself.
    """
    package = _module("lupa", version_named(version))
    for name, own in _MODULES.items():
        setattr(package, name, _module(f"lupa.{name}", VERSIONS[own]))


def _module(name: str, chosen: Version) -> ModuleType:
    class Runtime(LuaRuntime):
        __init__ = partialmethod(LuaRuntime.__init__, version=chosen.name)

    module = sys.modules[name] = ModuleType(name)
    vars(module).update(
        LuaError=LuaError,
        LuaMemoryError=LuaMemoryError,
        LuaRuntime=Runtime if chosen.dialect else LuaRuntime,
        LuaSyntaxError=LuaSyntaxError,
        LUA_VERSION=tuple(map(int, chosen.release.split("."))),
        allow_lua_module_loading=nullcontext,
        lua_type=lua_type,
    )
    return module
