"""Inference that takes the library to be in place, except where a source replaces it.

That is no proof, so these facts are only for checking.
"""

from __future__ import annotations

from dataclasses import replace

from intopy.languages.lua.analysis import known_functions
from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.analysis.paths import PathBudgetError
from intopy.languages.lua.analysis.state import Analysis, Assumptions, CurrentFunction
from intopy.languages.lua.analysis.statements import walk_function
from intopy.languages.lua.lint.project import Project, Unit
from intopy.languages.lua.scopes.variables import Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.constraint_graph import ANY_CELL, TypeCell, escape
from intopy.languages.lua.types.lists import ANY_VALUES
from intopy.languages.lua.types.tables import Position, Tables


class _NamedFieldsOnly(Tables):
    """A loop over a list that is empty as yet reads nil, but never runs."""

    def read(self, table: TypeCell, key: TypeCell, position: Position) -> TypeCell:
        escape(table)
        escape(key)
        return ANY_CELL


class _OpenAnalysis(Analysis):
    """Unseen code may set any global of a chunk's own, and pass it any arguments."""

    def global_cell(self, name: str) -> TypeCell:
        return ANY_CELL

    @property
    def current(self) -> CurrentFunction:
        return self._current

    @current.setter
    def current(self, current: CurrentFunction) -> None:
        current.varargs = ANY_VALUES
        self._current = current


def infer_for_checking(unit: Unit, project: Project) -> Facts:
    scopes = _without_replaced(unit, project)
    # Code for arguments that no caller passes yet is not wrong, so callers say nothing.
    assumptions = Assumptions(is_whole_program=True, trusts_callers=False)
    while True:
        analysis = _OpenAnalysis(unit.chunk, scopes, assumptions, project.primitives)
        analysis.tables = _NamedFieldsOnly(analysis.graph, is_whole_program=True)
        try:
            walk_function(analysis, unit.chunk.main)
        except PathBudgetError:
            assumptions = assumptions._replace(follows_paths=False)
        else:
            break
    known_functions.connect_calls(analysis)
    analysis.graph.solve()
    return Facts(
        expressions={n: c.type for n, c in analysis.cells.items() if c.type.kinds},
        functions={v: each.function for v, each in analysis.known_functions.items()},
    )


def _without_replaced(unit: Unit, project: Project) -> Scopes:
    """Makes each global that may not be the library's a variable of unknown value."""
    scopes = unit.scopes
    binding = nodes.Binding(0, 0, 0, "")
    unknown = Variable(binding.name, binding, scopes.environment.owner)
    foreign: dict[nodes.Name, Variable] = {}
    for node in scopes.globals:
        name = unit.names.get(unit.parents[node]) or unit.names.get(node)
        member = project.primitives.find(name or "")
        if (
            name is None
            or (member is not None and member.has_doubtful_results)
            or project.is_replaced(name)
            or node.name in project.defined
        ):
            foreign[node] = unknown
    kept = {node: each for node, each in scopes.globals.items() if node not in foreign}
    return replace(scopes, locals=scopes.locals | foreign, globals=kept)
