"""The table of primitives: the rules of each operator and library function.

Inference, `check`, the lowering and both emitters read their rules from here.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Final, Literal, TypeAlias

from intopy.languages.lua.primitives import operators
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
        listed = (*base.MEMBERS, *math.MEMBERS, *string.MEMBERS)
        self._members = {member.name: member for member in listed}

    def member(self, name: str) -> Member:
        """`name` is one that the library has, such as "print" or "math.floor"."""
        return self._members.get(name) or self._members.setdefault(name, Member(name))


@cache
def primitives_of(version: Version = DEFAULT_VERSION) -> Primitives:
    return Primitives(version)
