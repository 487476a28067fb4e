"""Flow sensitivity: the cell of each variable at the point that the walk has reached.

Changes go into a log, so that a branch costs what changed in it, not what is in scope.
"""

from __future__ import annotations

from collections.abc import Iterable

from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.types.constraint_graph import (
    ConstraintGraph,
    TypeCell,
    cyclic_cell,
)


class PathBudgetError(Exception):
    """Following each path would take more than time in proportion to the source."""


class JoinPoint:
    """Where paths of control meet, such as the end of an `if`."""

    __slots__ = ("position", "sources")

    def __init__(self) -> None:
        # The log's length at the latest arrival.
        self.position: int | None = None
        # The variables that differed between arrivals.
        self.sources: dict[Variable, list[TypeCell]] = {}


class Paths:
    def __init__(self, graph: ConstraintGraph, budget: float) -> None:
        self._graph = graph
        self._budget = budget
        self.current: dict[Variable, TypeCell] = {}
        # Each change, with the cell that it replaced.
        self.log: list[tuple[Variable, TypeCell]] = []
        self.is_reachable = True

    def spend(self, work: int) -> None:
        self._budget -= work
        if self._budget < 0:
            raise PathBudgetError

    def set(self, variable: Variable, cell: TypeCell) -> None:
        old = self.current[variable]
        if old is not cell:
            self.log.append((variable, old))
            self.current[variable] = cell

    def close_scope(self, size: int) -> None:
        """Forgets the variables declared since there were this many."""
        current = self.current
        while len(current) > size:
            current.popitem()

    def undo(self, position: int) -> None:
        """Forgets the changes since then, which no join point may still need."""
        log, current = self.log, self.current
        while len(log) > position:
            variable, old = log.pop()
            if variable in current:
                current[variable] = old

    def _replaced_since(self, position: int) -> dict[Variable, TypeCell]:
        self.spend(len(self.log) - position)
        return dict(reversed(self.log[position:]))

    def arrive(self, join_point: JoinPoint) -> None:
        if not self.is_reachable:
            return
        position, join_point.position = join_point.position, len(self.log)
        if position is None or position == join_point.position:
            return
        for variable, old in self._replaced_since(position).items():
            cell = self.current.get(variable, old)
            if cell is not old:
                join_point.sources.setdefault(variable, [old]).append(cell)

    def leave_for(self, join_point: JoinPoint) -> None:
        self.arrive(join_point)
        self.is_reachable = False

    def resume(self, join_point: JoinPoint) -> None:
        """Drops the present path, and goes on with those that arrived."""
        self.is_reachable = join_point.position is not None
        if join_point.position is None:
            return
        sources, current = join_point.sources, self.current
        if join_point.position < len(self.log):
            for variable, old in self._replaced_since(join_point.position).items():
                if variable in current and variable not in sources:
                    self.set(variable, old)
        for variable, cells in sources.items():
            if variable in current:
                self.set(variable, self._graph.union(cells))

    def open_loop(self, assigned: Iterable[Variable]) -> dict[Variable, TypeCell]:
        """Gives each variable that a loop assigns a cell for the head of the loop."""
        heads: dict[Variable, TypeCell] = {}
        for variable in assigned:
            if variable in self.current and variable not in heads:
                head = heads[variable] = cyclic_cell()
                self._graph.flow(self.current[variable], head)
                self.set(variable, head)
        return heads

    def go_back(self, heads: dict[Variable, TypeCell]) -> None:
        if self.is_reachable:
            self.spend(len(heads))
            for variable, head in heads.items():
                self._graph.flow(self.current[variable], head)
        self.is_reachable = False
