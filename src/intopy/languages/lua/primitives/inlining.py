"""How a library function says what fast code may run in the place of a call."""

from __future__ import annotations

import ast
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple, Protocol

from intopy.emit import build, conditions
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NUMBER, Type

# CPython compares quickest when both sides are floats, or both integers below this.
SMALL_INTEGER: Final = 2**30 - 1


class Known(Protocol):
    """What is proven of an operand."""

    @property
    def type(self) -> Type: ...
    @property
    def constant(self) -> str | float | None:
        """Its value, if it is a literal string or number."""


class Argument(Known, Protocol):
    """An operand whose code is a name or a constant, which a guard may repeat."""

    @property
    def code(self) -> ast.expr: ...
    @property
    def predicted(self) -> int:
        """The kinds that it probably has."""


class Inliner(Protocol):
    """What the fast emitter lends to an inline form."""

    def guards(self, kind: int, *arguments: Argument) -> list[ast.expr]:
        """Tests that the arguments are all of one kind, where no proof says so."""

    def python(self, module: str, name: str) -> ast.Name:
        """Imports something of Python's own, such as `math.floor`."""

    def runtime(self, name: str) -> ast.Name:
        """Imports a name of `intopy.runtime.lua`."""

    def support(self, name: str) -> ast.Name:
        """Imports a name of `intopy.runtime.lua.inline`."""

    def share(self, code: ast.expr) -> tuple[ast.expr, ast.expr]:
        """The first use of some code, which runs it, and what its later uses are."""

    def is_table(self, code: ast.expr) -> ast.expr: ...


class Guarded(NamedTuple):
    """If all the guards hold, the call gives just this result, and has no effect."""

    guards: list[ast.expr]
    result: ast.expr


def _always(arguments: Sequence[Known]) -> bool:
    return True


@dataclass(frozen=True, slots=True)
class InlineForm:
    # The numbers of arguments that it serves.
    counts: Container[int]
    # The kinds of its result.
    kinds: int
    expand: Callable[[Inliner, Sequence[Argument]], Guarded]
    # Whether its guards are likely to hold for these arguments.
    suits: Callable[[Sequence[Known]], bool] = _always
    # What a speculation calls where a guard fails, with the function and its arguments.
    # It is a name of `intopy.runtime.lua.inline`. Without one, it deoptimises.
    fallback: str = ""
    # Whether its guards fail too often for it to share a speculation with later work.
    ends_speculation: bool = False
    # Whether the call may have more results than the one that the form gives.
    gives_first_only: Callable[[Sequence[Known]], bool] | None = None
    # Whether its last argument is `...`, as a tuple.
    takes_varargs: bool = False


def above(number: Argument, bound: int) -> list[ast.expr]:
    """The test that a number is above a bound, unless its range shows it."""
    if number.type.kinds == INTEGER and number.type.low > bound:
        return []
    return [build.compare(number.code, ast.Gt(), build.constant(bound))]


def are_numbers(inliner: Inliner, arguments: Sequence[Argument]) -> list[ast.expr]:
    tests: list[ast.expr] = []
    for number in arguments:
        if not number.type.is_only(NUMBER):
            kinds = (FLOAT, INTEGER) if number.predicted == FLOAT else (INTEGER, FLOAT)
            either = [test for kind in kinds for test in inliner.guards(kind, number)]
            tests.append(conditions.any_of(*either))
    return tests


def less_one(position: Argument) -> ast.expr:
    return ast.BinOp(position.code, ast.Sub(), ast.Constant(1))


def length_of(code: ast.expr) -> ast.expr:
    return build.call(build.name("len"), code)
