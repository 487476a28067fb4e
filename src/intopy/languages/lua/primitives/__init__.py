"""The table of primitives: the rules of each operator and library function.

Inference, `check`, the lowering and both emitters read their rules from here.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Final, Literal, TypeAlias

from intopy.languages.lua.primitives import operators
from intopy.languages.lua.primitives.declarations import read_stub
from intopy.languages.lua.primitives.library import base, math, string
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.primitives.operators import Operator

Version: TypeAlias = Literal["5.4"]
DEFAULT_VERSION: Final[Version] = "5.4"


class Primitives:
    """Those of one version of Lua."""

    def __init__(self, version: Version) -> None:
        self.version = version
        self.binary: Mapping[str, Operator] = operators.BINARY
        self.unary: Mapping[str, Operator] = operators.UNARY
        # The library's tables that have declared types.
        self.modules = frozenset(
            {"coroutine", "io", "math", "os", "string", "table", "utf8"}
        )
        listed = (*base.MEMBERS, *math.MEMBERS, *string.MEMBERS)
        self._entries = {member.name: member for member in listed}
        self._members: dict[str, dict[str, Member]] = {}

    def members_of(self, table: str) -> Mapping[str, Member]:
        """Those of a table such as "math" by their keys, or for "" the global ones."""
        members = self._members.get(table)
        if members is None:
            if table and table not in self.modules:
                return {}
            members = {}
            for key, declaration in read_stub(table or "base").items():
                name = f"{table}.{key}" if table else key
                entry = self._entries.get(name) or Member(name)
                members[key] = replace(entry, declaration=declaration)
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


@cache
def primitives_of(version: Version = DEFAULT_VERSION) -> Primitives:
    return Primitives(version)
