"""The state of one walk over a chunk, which builds its network of cells."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import inf
from typing import Final, NamedTuple

from intopy.languages.lua.analysis.facts import AnyCall
from intopy.languages.lua.analysis.paths import Junction, Paths
from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.scopes.variables import FunctionScope, Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lists import Values
from intopy.languages.lua.types.network import (
    ANY_CELL,
    NIL_CELL,
    Cell,
    Network,
    escape,
    hub,
)
from intopy.languages.lua.types.operations import generalised
from intopy.languages.lua.types.shapes import Tables
from intopy.syntax.depth import Descent

Compound = nodes.Index | nodes.Call | nodes.MethodCall | nodes.Binary | nodes.Unary

# Steps of path tracking allowed for any source, and for each byte of it.
_BUDGET: Final = 300_000
_BUDGET_PER_BYTE: Final = 3


class Assumptions(NamedTuple):
    """What a walk takes for granted. If it finds one false, it starts again without."""

    is_whole_program: bool
    follows_paths: bool = True
    # A function that is only ever called by name takes just what those calls pass.
    trusts_callers: bool = True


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
        self,
        chunk: nodes.Chunk,
        scopes: Scopes,
        assumptions: Assumptions,
        primitives: Primitives,
    ) -> None:
        self.primitives = primitives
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
        self.library: dict[nodes.Expression, Member] = {}
        self.aliases: dict[Variable, Member] = {}
        self.module_reads: set[nodes.Name] = set()
        self.assigned_globals: set[str] = set()
        # The call after a `for`'s `in` while it is walked, and what each turn gets.
        self.iterated: dict[nodes.Expression, Values | None] = {}

        # What the passes after the walk look at, inner expressions first.
        self.compounds: list[Compound] = []
        self.stores: list[nodes.Index] = []
        self.definitions: list[
            tuple[Variable | nodes.Name | nodes.Index | str, nodes.Expression]
        ] = []
        self.loops: list[nodes.NumericFor | nodes.GenericFor] = []

    def cell_of(self, expression: nodes.Expression) -> Cell:
        return self.cells.get(expression, ANY_CELL)

    def is_exposed(self, variable: Variable) -> bool:
        """Whether `debug` can read and change it, as some function's upvalue."""
        return not self.is_closed and variable.is_upvalue

    def trusts(self, variable: Variable) -> bool:
        """Whether to prove a type for it, which `debug.setupvalue` must then keep."""
        if self.is_exposed(variable) and variable.reads == variable.returnings:
            return False
        return variable.name != "_ENV"

    def expose(self, cell: Cell) -> None:
        """Leaves room in a hub for the values that `debug` is likely to bring."""
        escape(cell)
        self.network.watch(
            lambda: self.network.add(cell, generalised(cell.type), cell.shape), cell
        )

    def declare(self, variable: Variable, cell: Cell) -> None:
        if not self.trusts(variable):
            escape(cell)
            return
        is_exposed = self.is_exposed(variable)
        if cell is not ANY_CELL:
            lifetime = cell
            if variable.is_assigned or is_exposed:
                lifetime = hub()
                if is_exposed:
                    self.expose(lifetime)
                self.network.flow(cell, lifetime)
            self.lifetimes[variable] = lifetime
        if self.assumptions.follows_paths and not (
            variable.is_assigned_by_closure or is_exposed
        ):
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
