"""Which cell each variable holds at the point that the walk has reached.

Changes go into a log, so that a branch costs what changed in it, not what is in scope.
"""

from __future__ import annotations

from collections.abc import Iterable

from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.types.network import Cell, Network, hub


class TooTangledError(Exception):
    """Following each path would take more than time in proportion to the source."""


class Junction:
    """A point that paths arrive at before the walk goes on from it."""

    __slots__ = ("position", "sources")

    def __init__(self) -> None:
        # The log's length at the latest arrival.
        self.position: int | None = None
        # The variables that differed between arrivals.
        self.sources: dict[Variable, list[Cell]] = {}


class Paths:
    def __init__(self, network: Network, budget: float) -> None:
        self._network = network
        self._budget = budget
        self.current: dict[Variable, Cell] = {}
        # Each change, with the cell that it replaced.
        self.log: list[tuple[Variable, Cell]] = []
        self.is_reachable = True

    def spend(self, work: int) -> None:
        self._budget -= work
        if self._budget < 0:
            raise TooTangledError

    def set(self, variable: Variable, cell: Cell) -> None:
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
        """Forgets the changes since then, which no junction may still need."""
        log, current = self.log, self.current
        while len(log) > position:
            variable, old = log.pop()
            if variable in current:
                current[variable] = old

    def _replaced_since(self, position: int) -> dict[Variable, Cell]:
        self.spend(len(self.log) - position)
        return dict(reversed(self.log[position:]))

    def arrive(self, junction: Junction) -> None:
        if not self.is_reachable:
            return
        position, junction.position = junction.position, len(self.log)
        if position is None or position == junction.position:
            return
        for variable, old in self._replaced_since(position).items():
            cell = self.current.get(variable, old)
            if cell is not old:
                junction.sources.setdefault(variable, [old]).append(cell)

    def leave_for(self, junction: Junction) -> None:
        self.arrive(junction)
        self.is_reachable = False

    def resume(self, junction: Junction) -> None:
        """Drops the present path, and goes on with those that arrived."""
        self.is_reachable = junction.position is not None
        if junction.position is None:
            return
        sources, current = junction.sources, self.current
        if junction.position < len(self.log):
            for variable, old in self._replaced_since(junction.position).items():
                if variable in current and variable not in sources:
                    self.set(variable, old)
        for variable, cells in sources.items():
            if variable in current:
                self.set(variable, self._network.union(cells))

    def open_loop(self, assigned: Iterable[Variable]) -> dict[Variable, Cell]:
        """Gives each variable that a loop assigns a cell for the top of every turn."""
        heads: dict[Variable, Cell] = {}
        for variable in assigned:
            if variable in self.current and variable not in heads:
                head = heads[variable] = hub()
                self._network.flow(self.current[variable], head)
                self.set(variable, head)
        return heads

    def go_back(self, heads: dict[Variable, Cell]) -> None:
        if self.is_reachable:
            self.spend(len(heads))
            for variable, head in heads.items():
                self._network.flow(self.current[variable], head)
        self.is_reachable = False
