"""The state of one walk over a chunk, which builds its constraint graph."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import inf
from typing import Final, NamedTuple

from intopy.languages.lua.analysis.facts import AnyCall
from intopy.languages.lua.analysis.paths import JoinPoint, Paths
from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.scopes.variables import FunctionScope, Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.constraint_graph import (
    ANY_CELL,
    NIL_CELL,
    ConstraintGraph,
    TypeCell,
    cyclic_cell,
    escape,
)
from intopy.languages.lua.types.lists import CellList
from intopy.languages.lua.types.operations import generalised
from intopy.languages.lua.types.tables import Position, Tables
from intopy.syntax.depth import Descent

Compound = nodes.Index | nodes.Call | nodes.MethodCall | nodes.Binary | nodes.Unary

# Steps of path tracking allowed for any source, and for each byte of it.
_BUDGET: Final = 300_000
_BUDGET_PER_BYTE: Final = 3


class Assumptions(NamedTuple):
    """If a walk finds one of these false, it starts again without it."""

    is_whole_program: bool
    # Flow sensitivity: a variable has its own type at each point of the program.
    follows_paths: bool = True
    # A function that is only ever called by name takes just what those calls pass.
    trusts_callers: bool = True


class Bound(NamedTuple):
    """A loop's variable is at most `#table + excess`."""

    table: Variable
    excess: int


@dataclass(slots=True, eq=False)
class KnownFunction:
    """A function that a variable always holds, and the calls through that variable."""

    function: nodes.Function
    parameters: list[TypeCell]
    results: CellList
    calls: list[tuple[nodes.Call, CellList]] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class CurrentFunction:
    """The function that the walk is in."""

    scope: FunctionScope
    results: CellList
    varargs: CellList
    loop_exit: JoinPoint | None = None
    # Labels yet to come that a goto has left for, and labels that one may return to.
    labels_ahead: dict[nodes.Label, JoinPoint] = field(default_factory=dict)
    labels_behind: dict[nodes.Label, dict[Variable, TypeCell]] = field(
        default_factory=dict
    )


class Analysis:
    current: CurrentFunction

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
        self.is_whole_program = assumptions.is_whole_program
        self.descent = Descent()
        self.graph = ConstraintGraph()
        self.tables = Tables(self.graph, self.is_whole_program)
        budget = _BUDGET + _BUDGET_PER_BYTE * chunk.main.body.end
        self.paths = Paths(self.graph, budget if assumptions.follows_paths else inf)
        self.backward_labels = {
            label for goto, label in scopes.labels.items() if label.start < goto.start
        }

        # An absent expression, call or variable may hold anything.
        self.cells: dict[nodes.Expression, TypeCell] = {}
        self.calls: dict[AnyCall, CellList] = {}
        self.variable_cells: dict[Variable, TypeCell] = {}
        self.returns: dict[nodes.Function, CellList] = {}
        self.known_functions: dict[Variable, KnownFunction] = {}
        self.known_function_of: dict[nodes.Function, KnownFunction] = {}
        self.integers: dict[int, TypeCell] = {}
        self.names: dict[Variable, list[nodes.Name]] | None = None

        # For whole programs.
        self.globals: dict[str, TypeCell] = {}
        self.library: dict[nodes.Expression, Member] = {}
        self.aliases: dict[Variable, Member] = {}
        self.module_reads: set[nodes.Name] = set()
        self.assigned_globals: set[str] = set()
        # The call after a `for`'s `in` while it is walked, and each iteration's values.
        self.iterated: dict[nodes.Expression, CellList | None] = {}
        # What `positions` has found: each filling store has its loop's variable.
        self.bounds: dict[Variable, Bound] = {}
        self.fills: dict[nodes.Index, Variable] = {}
        self.positions: dict[nodes.Index, Position] = {}
        self._first_uses: dict[Variable, int] = {}

        # What the passes after the walk look at, inner expressions first.
        self.compounds: list[Compound] = []
        self.constructed: list[TypeCell] = []
        self.stores: list[nodes.Index] = []
        self.definitions: list[
            tuple[Variable | nodes.Name | nodes.Index, nodes.Expression]
        ] = []

    def cell_of(self, expression: nodes.Expression) -> TypeCell:
        return self.cells.get(expression, ANY_CELL)

    def first_use(self, variable: Variable) -> int:
        """Where the source first names a variable, after declaring it."""
        uses = self._first_uses
        if not uses:
            for name, meant in self.scopes.locals.items():
                uses[meant] = min(name.start, uses.get(meant, name.start))
        return uses[variable]

    def is_exposed(self, variable: Variable) -> bool:
        """Whether `debug` can read and change it, as some function's upvalue."""
        return not self.is_whole_program and variable.is_upvalue

    def trusts(self, variable: Variable) -> bool:
        """Whether to prove a type for it, which `debug.setupvalue` must then keep."""
        if self.is_exposed(variable) and variable.reads == variable.direct_returns:
            return False
        return variable.name != "_ENV"

    def expose(self, cell: TypeCell) -> None:
        """Widens a cyclic cell to the values that `debug` is likely to bring."""
        escape(cell)
        self.graph.watch(
            lambda: self.graph.add(cell, generalised(cell.type), cell.shape), cell
        )

    def declare(self, variable: Variable, cell: TypeCell) -> None:
        if not self.trusts(variable):
            escape(cell)
            return
        is_exposed = self.is_exposed(variable)
        if cell is not ANY_CELL:
            overall = cell
            if variable.is_assigned or is_exposed:
                overall = cyclic_cell()
                if is_exposed:
                    self.expose(overall)
                self.graph.flow(cell, overall)
            self.variable_cells[variable] = overall
        if self.assumptions.follows_paths and not (
            variable.is_assigned_by_closure or is_exposed
        ):
            self.paths.current[variable] = cell

    def follows(self, variable: Variable) -> bool:
        """Whether only the code on the present path can change it."""
        return variable in self.paths.current and (
            not variable.is_assigned or variable.owner is self.current.scope
        )

    def read(self, variable: Variable) -> TypeCell:
        cell = self.paths.current.get(variable)
        if cell is None or (
            variable.is_assigned and variable.owner is not self.current.scope
        ):
            return self.variable_cells.get(variable, ANY_CELL)
        return cell

    def assign(self, variable: Variable, cell: TypeCell) -> None:
        self.graph.flow(cell, self.variable_cells.get(variable, ANY_CELL))
        if variable in self.paths.current:
            self.paths.set(variable, cell)

    def global_cell(self, name: str) -> TypeCell:
        """A whole program's own global, which starts as nil."""
        cell = self.globals.get(name)
        if cell is None:
            cell = self.globals[name] = cyclic_cell()
            self.graph.flow(ANY_CELL if name == "arg" else NIL_CELL, cell)
        return cell
