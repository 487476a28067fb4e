"""How other versions' libraries differ from `stdlib`. Generated files import these.

Each package here is one set of differences, and a `Version` lists its own. A module of
a package has the name of a library table, or `base` for the globals, and follows the
rules of `stdlib`. Its names add or replace members, and one that is None drops a
member. A module `helpers` replaces names of `intopy.runtime.lua` in the same way.
"""

from __future__ import annotations

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from sys import intern
from types import ModuleType
from typing import Final

from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.core.versions import Version

GLOBALS: Final = "base"
HELPERS: Final = "helpers"


@cache
def members(library: ModuleType) -> dict[str, Value]:
    """What a module of `stdlib` contains, by Lua's names, in alphabetical order."""
    return {
        # CPython reads an attribute quickly only if its key is interned.
        intern(name.removesuffix("_")): value
        for name, value in sorted(vars(library).items())
        if name[:2] != "__" and not isinstance(value, ModuleType)
    }


@cache
def changes_of(version: Version, part: str) -> dict[str, ModuleType | None]:
    """The module that defines each changed name, or None for one that is dropped.

    `part` is a table's name, `GLOBALS` or `HELPERS`.
    """
    homes: dict[str, ModuleType | None] = {}
    for package in version.changes:
        if find_spec(path := f"{__name__}.{package}.{part}"):
            module = import_module(path)
            for name, value in members(module).items():
                homes[name] = None if value is None else module
    return homes
