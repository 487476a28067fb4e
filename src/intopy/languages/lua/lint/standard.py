"""The names in the library of Lua 5.4, and in those of other versions."""

from __future__ import annotations

from functools import cache
from typing import Final

from intopy.languages.lua.primitives import primitives_of

# These have no declared types.
_UNDECLARED: Final = {
    "debug": "debug gethook getinfo getlocal getmetatable getregistry getupvalue"
    " getuservalue sethook setlocal setmetatable setupvalue setuservalue traceback"
    " upvalueid upvaluejoin",
    "package": "config cpath loaded loadlib path preload searchers searchpath",
}
MODULES: Final = primitives_of().modules.union(_UNDECLARED)

# Each with what Lua 5.4 has in its place, if there is one such thing.
OTHER_VERSIONS: Final = {
    **dict.fromkeys(("getfenv", "setfenv", "debug.getfenv", "debug.setfenv"), "_ENV"),
    **dict.fromkeys(("bit", "bit32"), "bitwise operators"),
    **dict.fromkeys(("jit", "module", "newproxy", "package.seeall"), ""),
    **dict.fromkeys(("table.maxn", "table.setn", "table.new", "table.clear"), ""),
    **dict.fromkeys(("table.create", "debug.setcstacklimit"), ""),
    "gcinfo": 'collectgarbage("count")',
    "loadstring": "load",
    "unpack": "table.unpack",
    "math.mod": "math.fmod",
    "package.loaders": "package.searchers",
    "string.gfind": "string.gmatch",
    "table.foreach": "pairs",
    "table.foreachi": "ipairs",
    "table.getn": "the # operator",
}


@cache
def names_in(module: str) -> frozenset[str]:
    """The members of one of `MODULES`; for "", the globals."""
    if module in _UNDECLARED:
        return frozenset(_UNDECLARED[module].split())
    if module:
        return frozenset(primitives_of().members_of(module))
    return MODULES.union(primitives_of().members_of(""), ("_G", "arg"))


def is_standard(name: str) -> bool:
    module, _, member = name.rpartition(".")
    return member in names_in(module)
