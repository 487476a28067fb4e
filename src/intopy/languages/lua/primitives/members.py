"""What the table of primitives says of a member of Lua's library."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from intopy.languages.lua.primitives.declarations import UNDECLARED, Declaration
from intopy.languages.lua.primitives.inlining import InlineForm
from intopy.languages.lua.types.lattice import FUNCTION, Results, Type

# What a `for` over a function's results walks: the items or the pairs of its argument,
# or something else that the runtime has an iterator for. None has a value to close.
Iteration: TypeAlias = Literal["items", "pairs", "other"]


@dataclass(frozen=True, slots=True, eq=False)
class Member:
    name: str
    iteration: Iteration | None = None
    inline: InlineForm | None = None
    # `Primitives` fills this in from the stubs.
    declaration: Declaration = UNDECLARED

    @property
    def type(self) -> Type:
        """That of the member itself."""
        return self.declaration.type

    @property
    def is_function(self) -> bool:
        return self.declaration.type.kinds == FUNCTION

    @property
    def results(self) -> Results:
        """What its stub says that a call gives. It may be `NEVER_RETURNS`."""
        return self.declaration.results
