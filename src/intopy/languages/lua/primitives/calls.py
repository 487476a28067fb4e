"""What the rules of a library function may ask about a call to it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Final, NamedTuple, Protocol

from intopy.languages.lua.types.constraint_graph import ConstraintGraph, Part, TypeCell
from intopy.languages.lua.types.intervals import Interval
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_KIND,
    BOOLEAN,
    NIL,
    Results,
    Type,
)
from intopy.languages.lua.types.lists import CellList, escape_values, exactly
from intopy.languages.lua.types.tables import Tables

# Whether a protected call succeeded, and then its results or its error.
STATUS: Final = Results(1, None, (Type(BOOLEAN),), ANY)


def one(result: Type) -> Results:
    return Results(1, 1, (result,), Type(NIL))


class Call(Protocol):
    """What inference lends to a typing rule. A method's receiver is argument 0."""

    @property
    def graph(self) -> ConstraintGraph: ...
    @property
    def tables(self) -> Tables: ...
    @property
    def values(self) -> CellList: ...
    def text(self, position: int) -> str | None:
        """The argument, if it is a string literal."""

    def interval(self, position: int, inputs: list[TypeCell]) -> Callable[[], Interval]:
        """Gives an argument's bounds so far; adds the cells it reads to `inputs`."""


def computed(rule: Callable[..., Type], call: Call, *inputs: TypeCell) -> CellList:
    """One result, whose type is a function of the types of `inputs`."""
    escape_values(call.values)
    return exactly([call.graph.derive(rule, *inputs)])


def items_of(call: Call) -> TypeCell:
    """What the first argument holds under keys that are not strings."""
    return call.tables.slot(call.values.at(0), Part.ITEMS)


class WrittenCall(NamedTuple):
    """What `check` sees of a call."""

    # Each argument's value, where it is a known string.
    texts: Sequence[str | None]
    # Whether the last argument may give any number of values.
    is_open: bool


class Spelling(NamedTuple):
    """The only strings that a parameter takes."""

    position: int
    pattern: re.Pattern[str]
    description: str


class Parameters(NamedTuple):
    """The arguments without which a call must fail."""

    # The kinds of each listed one, and then of all the rest.
    kinds: Sequence[int]
    required: int
    rest: int = ANY_KIND
    # The numbers of arguments that it takes, if it refuses a surplus.
    counts: Sequence[int] = ()
    spelling: Spelling | None = None


class BadFormat(NamedTuple):
    """The first argument is a template with this unknown conversion in it."""

    conversion: str


def count_only(declared: Parameters, call: WrittenCall) -> Parameters:
    """For a function that refuses less than its stub suggests, or only on some runs."""
    return Parameters((), declared.required)
