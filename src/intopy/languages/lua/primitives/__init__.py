"""The table of primitives: the rules of each operator and library function.

Inference, `check`, the lowering and both emitters read their rules from here.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache, cached_property

from intopy.languages.lua.primitives.declarations import UNDECLARED, read_stub
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.primitives.versions import Definition, definition_of
from intopy.languages.lua.types import doubles, operations
from intopy.runtime.lua.changes import GLOBALS, HELPERS, changes_of
from intopy.runtime.lua.core.versions import DEFAULT_VERSION, Version


class Primitives:
    """Those of one version of Lua. A stub is read only once a member is wanted."""

    def __init__(self, definition: Definition) -> None:
        self.version = definition.version
        self.binary = definition.binary
        self.unary = definition.unary
        self.loop_variable = (
            operations if self.version.has_integers else doubles
        ).loop_variable
        self.modules = definition.modules
        self.reflective_modules = definition.reflective_modules
        self.all_modules = self.modules.union(self.reflective_modules)
        self.absent = definition.absent
        # The module of each of the runtime's helpers that the version replaces.
        self.helper_homes = {
            name: home.__name__
            for name, home in changes_of(self.version, HELPERS).items()
            if home is not None
        }
        self._entries = {member.name: member for member in definition.members}
        self._members: dict[str, dict[str, Member]] = {}

    def members_of(self, table: str) -> Mapping[str, Member]:
        """Those of a table such as "math" by their keys, or for "" the global ones."""
        members = self._members.get(table)
        if members is None:
            if table and table not in self.modules:
                return {}
            members = {}
            part = table or GLOBALS
            changed = changes_of(self.version, part)
            declarations = dict(read_stub(part))
            for package in self.version.changes:
                declarations |= read_stub(f"changes/{package}/{part}")
            for key in declarations | changed:
                home = changed.get(key)
                if home is None and key in changed:
                    continue
                name = f"{table}.{key}" if table else key
                entry = self._entries.get(name) or Member(name)
                members[key] = replace(
                    entry,
                    declaration=declarations.get(key, UNDECLARED),
                    home=home.__name__ if home else "",
                )
            members = self._members.setdefault(table, members)
        return members

    def find(self, name: str) -> Member | None:
        """The member with a name such as "print" or "math.floor", if there is one."""
        table, _, key = name.rpartition(".")
        return self.members_of(table).get(key)

    def member(self, name: str) -> Member:
        """`name` is one that the library has."""
        table, _, key = name.rpartition(".")
        return self.members_of(table)[key]

    def names_in(self, table: str) -> Collection[str]:
        """The keys of one of `all_modules`, or for "" the standard globals."""
        if table:
            return self.reflective_modules.get(table) or self.members_of(table)
        return self._globals

    @cached_property
    def _globals(self) -> frozenset[str]:
        return self.all_modules.union(self.members_of(""), ("_G", "arg"))

    def is_standard(self, name: str) -> bool:
        table, _, key = name.rpartition(".")
        return key in self.names_in(table)


@cache
def primitives_of(version: Version = DEFAULT_VERSION) -> Primitives:
    return Primitives(definition_of(version))
