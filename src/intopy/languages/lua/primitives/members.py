"""What the table of primitives says of a member of Lua's library."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from intopy.languages.lua.primitives.calls import (
    BadFormat,
    Call,
    Parameters,
    WrittenCall,
)
from intopy.languages.lua.primitives.declarations import UNDECLARED, Declaration
from intopy.languages.lua.primitives.inlining import InlineForm
from intopy.languages.lua.types.intervals import Interval
from intopy.languages.lua.types.lattice import FUNCTION, Results, Type
from intopy.languages.lua.types.lists import CellList

# What a `for` over a function's results walks: the items or the pairs of its argument,
# or something else that the runtime has an iterator for. None has a value to close.
Iteration: TypeAlias = Literal["items", "pairs", "other"]
# What a function may keep or pass on, given a table that has no metatable:
#   nothing   neither any such argument nor its contents
#   contents  not the first argument itself, which so gets no metatable
#   anything  any argument
Exposure: TypeAlias = Literal["nothing", "contents", "anything"]


@dataclass(frozen=True, slots=True, eq=False)
class Member:
    """Each default is safe, so an entry says only what it knows beyond its stub."""

    name: str
    iteration: Iteration | None = None
    inline: InlineForm | None = None
    # `Primitives` fills these in.
    declaration: Declaration = UNDECLARED
    # The module that defines it, if the version adds it or has its own. It is then not
    # 5.4's function, so no rule that goes by its name alone holds for it.
    home: str = ""
    # Whether a port's rules for its name hold for it all the same.
    keeps_port_rules: bool = False
    # The function of 5.4's that a proven call may use instead, with all its rules.
    latest: str = ""
    # Whether it gives no result where that one gives nil.
    may_give_nothing: bool = False
    # Whether it first makes sure that no callback is under way.
    searches_stack: bool = False

    # For inference, which uses these only where nothing can change the library.
    # A narrower type, or narrower results, than a stub can spell.
    constant: Type | None = None
    returns: Results | None = None
    # The results of one call, or None to use the above. A rule that gives results
    # must itself mark the arguments that escape.
    typing: Callable[[Call], CellList | None] | None = None
    # What each iteration gets, where the call is all that follows a `for`'s `in`.
    loop_typing: Callable[[Call], CellList] | None = None
    # Bounds on its result, from those on the arguments as they are written.
    interval: Callable[[Sequence[Interval]], Interval] | None = None
    # The kinds that its argument has, by the string that it returns.
    kind_names: Mapping[str, int] = field(default_factory=dict)
    exposes: Exposure = "anything"
    # Whether it returns only if its first argument is true.
    asserts: bool = False
    # Where it finds code to run, which may change any global.
    loads: Literal["file", "text"] | None = None

    # For `check`.
    # Corrects the stub's parameters, for a function that refuses more or less.
    parameters: Callable[[Parameters, WrittenCall], Parameters | BadFormat] | None = (
        None
    )
    # Whether an error in a function that it is given stops there, or may do so later.
    catches: Literal["always", "maybe"] | None = None
    # Whether correct code handles results that inference rules out, such as those of
    # another version of Lua, or the items of a list that is empty as yet.
    has_doubtful_results: bool = False

    @property
    def type(self) -> Type:
        """That of the member itself."""
        return self.constant or self.declaration.type

    @property
    def rule_name(self) -> str:
        """The name that a port's rules know it by, if any may apply."""
        return self.name if self.keeps_port_rules or not self.home else ""

    @property
    def is_function(self) -> bool:
        return self.declaration.type.kinds == FUNCTION

    @property
    def results(self) -> Results:
        """What its stub says that a call gives. It may be `NEVER_RETURNS`."""
        return self.declaration.results

    def parameters_for(self, call: WrittenCall) -> Parameters | BadFormat | None:
        """None unless it is declared as a function."""
        declared = self.declaration.parameters
        if declared is None or self.parameters is None:
            return declared
        return self.parameters(declared, call)
