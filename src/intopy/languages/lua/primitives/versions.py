"""Which operators and which library each version of Lua has."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Final, Literal, NamedTuple, TypeAlias

from intopy.languages.lua.primitives import operators
from intopy.languages.lua.primitives.library import base, math, string, system, table
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.primitives.operators import Operator

Version: TypeAlias = Literal["5.4"]


class Definition(NamedTuple):
    version: str
    binary: Mapping[str, Operator]
    unary: Mapping[str, Operator]
    # The library's tables that have stubs, and the rules for some of their members.
    modules: frozenset[str]
    members: Sequence[Member]
    # Those without stubs, through which code can change anything, and their keys.
    reflective_modules: Mapping[str, Sequence[str]]
    # Names that only other versions have, each with what stands in its place, if any.
    absent: Mapping[str, str]


# fmt: off
_REFLECTIVE_54: Final = {
    "debug": (
        "debug", "gethook", "getinfo", "getlocal", "getmetatable", "getregistry",
        "getupvalue", "getuservalue", "sethook", "setlocal", "setmetatable",
        "setupvalue", "setuservalue", "traceback", "upvalueid", "upvaluejoin",
    ),
    "package": (
        "config", "cpath", "loaded", "loadlib", "path", "preload", "searchers",
        "searchpath",
    ),
}
# fmt: on
_ABSENT_54: Final = {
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

VERSIONS: Final[Mapping[Version, Definition]] = {
    "5.4": Definition(
        "5.4",
        operators.BINARY,
        operators.UNARY,
        frozenset({"coroutine", "io", "math", "os", "string", "table", "utf8"}),
        base.MEMBERS + math.MEMBERS + string.MEMBERS + system.MEMBERS + table.MEMBERS,
        _REFLECTIVE_54,
        _ABSENT_54,
    )
}
