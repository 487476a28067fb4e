"""The state of one walk over a chunk, which builds its network of cells."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import inf
from typing import Final, NamedTuple

from intopy.languages.lua import nodes
from intopy.languages.lua.types.facts import AnyCall
from intopy.languages.lua.types.lists import Values
from intopy.languages.lua.types.network import (
    ANY_CELL,
    NIL_CELL,
    Cell,
    Network,
    escape,
    hub,
)
from intopy.languages.lua.types.paths import Junction, Paths
from intopy.languages.lua.types.shapes import Tables
from intopy.languages.lua.variables import FunctionScope, Scopes, Variable
from intopy.syntax.depth import Descent

Compound = nodes.Index | nodes.Call | nodes.MethodCall | nodes.Binary | nodes.Unary

_UPVALUE_WORDS: Final = frozenset(
    {"getupvalue", "setupvalue", "upvalueid", "upvaluejoin", "setfenv"}
)
_LOCAL_WORDS: Final = frozenset({"getlocal", "setlocal"})
_CALLER_WORDS: Final = frozenset({"getinfo", "func"})
WATCHED_WORDS: Final = _UPVALUE_WORDS | _LOCAL_WORDS | _CALLER_WORDS

# Steps of path tracking allowed for any source, and for each byte of it.
_BUDGET: Final = 300_000
_BUDGET_PER_BYTE: Final = 3


class Assumptions(NamedTuple):
    """What a walk takes for granted. If it finds one false, it starts again without."""

    is_whole_program: bool
    follows_paths: bool = True
    trusts_locals: bool = True
    trusts_upvalues: bool = True
    trusts_callers: bool = True

    def given_words(self, words: set[str]) -> Assumptions:
        """Gives up what a chunk could upset with the parts of `debug` that it names."""
        return self._replace(
            trusts_locals=words.isdisjoint(_LOCAL_WORDS),
            trusts_upvalues=words.isdisjoint(_UPVALUE_WORDS),
            trusts_callers=not words >= _CALLER_WORDS,
        )


@dataclass(slots=True, eq=False)
class Signature:
    """A function that a variable always holds, and the calls through that variable."""

    function: nodes.Function
    parameters: list[Cell]
    results: Values
    calls: list[tuple[nodes.Call, Values]] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Frame:
    """The function that the walk is in."""

    scope: FunctionScope
    results: Values
    varargs: Values
    loop_exit: Junction | None = None
    # Labels yet to come that a goto has left for, and labels that one may return to.
    ahead: dict[nodes.Label, Junction] = field(default_factory=dict)
    behind: dict[nodes.Label, dict[Variable, Cell]] = field(default_factory=dict)


class Analysis:
    frame: Frame

    def __init__(
        self, chunk: nodes.Chunk, scopes: Scopes, assumptions: Assumptions
    ) -> None:
        self.scopes = scopes
        self.assumptions = assumptions
        self.is_closed = assumptions.is_whole_program
        self.descent = Descent()
        self.network = Network()
        self.tables = Tables(self.network, self.is_closed)
        budget = _BUDGET + _BUDGET_PER_BYTE * chunk.main.body.end
        self.paths = Paths(self.network, budget if assumptions.follows_paths else inf)
        self.returned_to = {
            label for goto, label in scopes.labels.items() if label.start < goto.start
        }

        # An absent expression, call or variable may hold anything.
        self.cells: dict[nodes.Expression, Cell] = {}
        self.calls: dict[AnyCall, Values] = {}
        self.lifetimes: dict[Variable, Cell] = {}
        self.returns: dict[nodes.Function, Values] = {}
        self.signatures: dict[Variable, Signature] = {}
        self.signature_of: dict[nodes.Function, Signature] = {}
        self.integers: dict[int, Cell] = {}
        self.names: dict[Variable, list[nodes.Name]] | None = None

        # For whole programs.
        self.globals: dict[str, Cell] = {}
        self.library: dict[nodes.Expression, str] = {}
        self.aliases: dict[Variable, str] = {}
        self.module_reads: set[nodes.Name] = set()
        self.assigned_globals: set[str] = set()
        # The call after a `for`'s `in` while it is walked, and what each turn gets.
        self.iterated: dict[nodes.Expression, Values | None] = {}

        # What the passes after the walk look at, inner expressions first.
        self.words: set[str] = set()
        self.compounds: list[Compound] = []
        self.stores: list[nodes.Index] = []
        self.definitions: list[
            tuple[Variable | nodes.Name | nodes.Index | str, nodes.Expression]
        ] = []
        self.loops: list[nodes.NumericFor | nodes.GenericFor] = []

    def cell_of(self, expression: nodes.Expression) -> Cell:
        return self.cells.get(expression, ANY_CELL)

    def trusts(self, variable: Variable) -> bool:
        """Whether it is read and assigned only by name."""
        assumptions = self.assumptions
        return (
            assumptions.trusts_locals
            and (assumptions.trusts_upvalues or not variable.captured_by)
            and variable.name != "_ENV"
        )

    def declare(self, variable: Variable, cell: Cell) -> None:
        if not self.trusts(variable):
            escape(cell)
            return
        if cell is not ANY_CELL:
            lifetime = cell
            if variable.is_assigned:
                lifetime = hub()
                self.network.flow(cell, lifetime)
            self.lifetimes[variable] = lifetime
        if self.assumptions.follows_paths and not variable.is_assigned_by_closure:
            self.paths.current[variable] = cell

    def follows(self, variable: Variable) -> bool:
        """Whether only the code on the present path can change it."""
        return variable in self.paths.current and (
            not variable.is_assigned or variable.owner is self.frame.scope
        )

    def read(self, variable: Variable) -> Cell:
        cell = self.paths.current.get(variable)
        if cell is None or (
            variable.is_assigned and variable.owner is not self.frame.scope
        ):
            return self.lifetimes.get(variable, ANY_CELL)
        return cell

    def assign(self, variable: Variable, cell: Cell) -> None:
        self.network.flow(cell, self.lifetimes.get(variable, ANY_CELL))
        if variable in self.paths.current:
            self.paths.set(variable, cell)

    def global_cell(self, name: str) -> Cell:
        """A whole program's own global, which starts as nil."""
        cell = self.globals.get(name)
        if cell is None:
            cell = self.globals[name] = hub()
            self.network.flow(ANY_CELL if name == "arg" else NIL_CELL, cell)
        return cell
