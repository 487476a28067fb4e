"""The versions of Lua, each described by how it differs from its neighbour.

The runtime and the compiler both read these. Code asks for a trait, and never compares
names or numbers.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, NamedTuple

from intopy.runtime.typed_lua import doubles, numerals


class Version(NamedTuple):
    """Each default is Lua 5.4's."""

    # As `--lua` takes it.
    name: str = "5.4"
    title: str = "Lua 5.4"
    # The release of the language, as in `_VERSION` and the folders of `package.path`.
    release: str = "5.4"
    # The packages of `runtime.lua.changes` that alter the library. A later one wins.
    changes: tuple[str, ...] = ()
    # The library's tables, other than those that every version has.
    extra_tables: tuple[str, ...] = ("utf8",)

    # Numbers.
    has_integers: bool = True
    parse_number: Callable[[str], int | float | None] = numerals.parse_number
    format_number: Callable[[int | float], str] = numerals.format_number
    # Whether strings have metamethods for arithmetic. If not, operators convert them.
    has_string_metamethods: bool = True
    # Whether `x - 0` is compiled as `x + 0`.
    subtracts_by_adding: bool = True
    # Whether `next` gives -0 for an entry that was made with that key.
    keeps_minus_zero_keys: bool = False
    # Whether `%d` and `%x` refuse a number that C's type can't hold, or cast it.
    checks_formatted_integers: bool = True

    # Syntax.
    has_goto: bool = True
    # `<const>` and `<close>`.
    has_attributes: bool = True
    # The `global` statement.
    has_global_declarations: bool = False
    has_named_varargs: bool = False

    # Semantics.

    # The wording of errors.

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def dialect(self) -> str:
        """What sources and generated files record, which for 5.4 is nothing."""
        return "" if self.name == DEFAULT_VERSION.name else self.name


LUA_54: Final = Version()
LUA_55: Final = LUA_54._replace(
    name="5.5",
    title="Lua 5.5",
    release="5.5",
    changes=("lua55",),
    has_global_declarations=True,
    has_named_varargs=True,
)
LUA_53: Final = LUA_54._replace(
    name="5.3",
    title="Lua 5.3",
    release="5.3",
    changes=("lua53",),
    has_string_metamethods=False,
    subtracts_by_adding=False,
    has_attributes=False,
)
LUA_52: Final = LUA_53._replace(
    name="5.2",
    title="Lua 5.2",
    release="5.2",
    changes=(*LUA_53.changes, "lua52"),
    extra_tables=("bit32",),
    has_integers=False,
    parse_number=doubles.parse_double,
    format_number=doubles.format_double,
    keeps_minus_zero_keys=True,
)
LUA_51: Final = LUA_52._replace(
    name="5.1",
    title="Lua 5.1",
    release="5.1",
    changes=(*LUA_52.changes, "lua51"),
    extra_tables=(),
    parse_number=doubles.parse_c_double,
    checks_formatted_integers=False,
    has_goto=False,
)
LUA_JIT: Final = LUA_51._replace(
    name="jit",
    title="LuaJIT 2.1",
    changes=(*LUA_51.changes, "luajit"),
    extra_tables=("bit",),
    parse_number=doubles.parse_luajit_double,
    format_number=doubles.format_luajit_double,
    keeps_minus_zero_keys=False,
    has_goto=True,
)

DEFAULT_VERSION: Final = LUA_54
VERSIONS: Final = {
    version.name: version
    for version in (LUA_51, LUA_52, LUA_53, LUA_54, LUA_55, LUA_JIT)
}


def version_named(name: str) -> Version:
    if not isinstance(name, str) or name not in VERSIONS:
        choices = ", ".join(map(repr, VERSIONS))
        raise ValueError(f"unknown version of Lua {name!r}; choose from {choices}")
    return VERSIONS[name]
