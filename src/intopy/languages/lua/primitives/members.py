"""What the table of primitives says of a member of Lua's library."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from intopy.languages.lua.primitives.inlining import InlineForm

# What a `for` over a function's results walks: the items or the pairs of its argument,
# or something else that the runtime has an iterator for. None has a value to close.
Iteration: TypeAlias = Literal["items", "pairs", "other"]


@dataclass(frozen=True, slots=True, eq=False)
class Member:
    name: str
    iteration: Iteration | None = None
    inline: InlineForm | None = None
