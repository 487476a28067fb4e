"""Which operators and which library each version of Lua has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Final, NamedTuple

from intopy.languages.lua.primitives import double_operators, operators
from intopy.languages.lua.primitives.library import (
    base,
    bits,
    double_math,
    math,
    older,
    string,
    system,
    table,
)
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.primitives.operators import Operator
from intopy.runtime.lua.changes import GLOBALS, changes_of
from intopy.runtime.lua.changes.lua53 import helpers as lua53_helpers
from intopy.runtime.lua.core.versions import LUA_54, Version


class Definition(NamedTuple):
    version: Version
    binary: Mapping[str, Operator]
    unary: Mapping[str, Operator]
    # The library's tables that have stubs, and the rules for some of their members.
    modules: frozenset[str]
    members: Sequence[Member]
    # Those without stubs, through which code can change anything, and their keys.
    reflective_modules: Mapping[str, Sequence[str]]
    # Names that only other versions have, each with what stands in its place, if any.
    absent: Mapping[str, str]


class Rules(NamedTuple):
    """The compiler's rules for what a package of `runtime.lua.changes` defines."""

    binary: Sequence[Operator] = ()
    unary: Sequence[Operator] = ()
    members: Sequence[Member] = ()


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

_LUA_54: Final = Definition(
    LUA_54,
    operators.BINARY,
    operators.UNARY,
    frozenset({"coroutine", "io", "math", "os", "string", "table"}),
    base.MEMBERS + math.MEMBERS + string.MEMBERS + system.MEMBERS + table.MEMBERS,
    _REFLECTIVE_54,
    _ABSENT_54,
)
# By the name of a package of `runtime.lua.changes`.
_RULES: Final[Mapping[str, Rules]] = {
    "lua55": Rules(members=base.LUA_55),
    "lua53": Rules(
        [replace(operators.BINARY["^"], squares=False, runtime=lua53_helpers)],
        members=[*base.LUA_53, *math.LUA_53],
    ),
    "lua52": Rules(
        double_operators.BINARY,
        double_operators.UNARY,
        [*double_math.LUA_52, *bits.BIT32, *older.LUA_52],
    ),
    "lua51": Rules(members=[*double_math.LUA_51, *older.LUA_51]),
    "luajit": Rules(members=[*double_math.LUA_JIT, *bits.BIT, *older.LUA_JIT]),
}


def definition_of(version: Version) -> Definition:
    binary, unary = dict(_LUA_54.binary), dict(_LUA_54.unary)
    members = {member.name: member for member in _LUA_54.members}
    modules = _LUA_54.modules.union(version.extra_tables)
    reflective = {name: list(keys) for name, keys in _REFLECTIVE_54.items()}
    absent = _ABSENT_54 | {"utf8": ""}
    for package in version.changes:
        step = version._replace(changes=(package,))
        for name, home in _changed_members(step, (*modules, *reflective)):
            # Of 5.4's rules, only those that restrain the compiler still hold.
            old = members.pop(name, None) or Member(name)
            if home is None:
                absent.setdefault(name, "")
            else:
                absent.pop(name, None)
                members[name] = Member(name, loads=old.loads, catches=old.catches)
        rules = _RULES.get(package, Rules())
        binary |= {operator.symbol: operator for operator in rules.binary}
        unary |= {operator.symbol: operator for operator in rules.unary}
        members |= {member.name: member for member in rules.members}
    if version.has_loaders:
        reflective["package"].remove("searchers")
        reflective["package"].append("loaders")
        absent["package.searchers"] = "package.loaders"
        del absent["package.loaders"]
    for name, keys in reflective.items():
        changed = changes_of(version, name)
        keys[:] = [key for key in sorted({*keys, *changed}) if changed.get(key, True)]
    if not version.has_integers:
        absent |= {"bit": "", "bit32": ""}
    absent = {name: hint for name, hint in absent.items() if name not in modules}
    entries = [
        it
        for name, it in members.items()
        if absent.keys().isdisjoint((name, name.partition(".")[0]))
        and name.partition(".")[0] not in reflective
    ]
    return Definition(version, binary, unary, modules, entries, reflective, absent)


def _changed_members(
    version: Version, tables: Iterable[str]
) -> Iterator[tuple[str, object]]:
    yield from changes_of(version, GLOBALS).items()
    for name in tables:
        for key, home in changes_of(version, name).items():
            yield f"{name}.{key}", home
