"""Infers what is certain about a chunk's values.

One walk turns the chunk into a constraint graph, and solving that gives every
expression its type. The walk starts with optimistic `Assumptions`, and is repeated
without any that the chunk turns out to break.
"""

from __future__ import annotations

from intopy.languages.lua.analysis import known_functions, whole_program
from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.analysis.library_prediction import predict_library
from intopy.languages.lua.analysis.paths import PathBudgetError
from intopy.languages.lua.analysis.state import Analysis, Assumptions
from intopy.languages.lua.analysis.statements import walk_function
from intopy.languages.lua.analysis.whole_program import Role
from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.constraint_graph import Part
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_RESULTS,
    FLOAT,
    NIL,
    STRING,
)
from intopy.languages.lua.types.lists import to_results
from intopy.languages.lua.types.tables import is_present, is_raw

__all__ = ["Role", "infer"]


def infer(
    chunk: nodes.Chunk, scopes: Scopes, role: Role, primitives: Primitives
) -> Facts:
    analysis = _solve(chunk, scopes, role, primitives)
    facts = Facts(is_whole_program=analysis.is_whole_program, library=analysis.library)
    _collect_types(analysis, facts)
    _collect_functions(analysis, facts)
    _collect_operations(analysis, facts)
    if facts.is_whole_program:
        facts.has_private_tables = any(map(is_raw, analysis.constructed))
    facts.likely_library = predict_library(analysis)
    return facts


def _solve(
    chunk: nodes.Chunk, scopes: Scopes, role: Role, primitives: Primitives
) -> Analysis:
    assumptions = Assumptions(
        whole_program.may_be_whole(chunk, scopes, role, primitives)
    )
    while True:
        analysis = Analysis(chunk, scopes, assumptions, primitives)
        try:
            walk_function(analysis, chunk.main)
        except PathBudgetError:
            assumptions = assumptions._replace(follows_paths=False)
            continue
        if analysis.is_whole_program and not whole_program.keeps_library(
            analysis, role
        ):
            assumptions = assumptions._replace(is_whole_program=False)
            continue
        known_functions.connect_calls(analysis)
        analysis.graph.solve()
        if not analysis.is_whole_program or whole_program.keeps_metatables(analysis):
            return analysis
        assumptions = assumptions._replace(is_whole_program=False)


def _collect_types(analysis: Analysis, facts: Facts) -> None:
    facts.expressions = {
        node: value if cell.shape is None else cell.solved()
        for node, cell in analysis.cells.items()
        if (value := cell.type).kinds and value != ANY
    }
    facts.variables = {
        variable: cell.solved()
        for variable, cell in analysis.variable_cells.items()
        if (value := cell.type).kinds and value != ANY
    }
    for call, values in analysis.calls.items():
        results = to_results(values)
        if results is not None and results != ANY_RESULTS:
            facts.calls[call] = results


def _collect_functions(analysis: Analysis, facts: Facts) -> None:
    for function, values in analysis.returns.items():
        results = to_results(values)
        if results is not None:
            facts.returns[function] = results
    for variable, known in analysis.known_functions.items():
        facts.functions[variable] = known.function
        if known_functions.is_private(analysis, variable, known):
            facts.private[known.function] = [call for call, _ in known.calls]
            passed = [cell.type for cell in known.parameters]
            facts.parameters[known.function] = passed


def _collect_operations(analysis: Analysis, facts: Facts) -> None:
    cell_of, type_of = analysis.cell_of, facts.type_of
    for node in analysis.compounds:
        if type(node) is nodes.Index:
            if node.table in facts.expressions and is_raw(cell_of(node.table)):
                facts.raw_accesses.add(node)
        elif type(node) is nodes.Binary:
            facts.shifts_bits |= node.operator == "<<"
        elif type(node) is nodes.Unary:
            if node.operator == "#" and is_raw(cell_of(node.operand)):
                facts.raw_accesses.add(node)
        elif (
            analysis.is_whole_program
            and type(node) is nodes.MethodCall
            and type_of(node.receiver).is_only(STRING)
            and (
                member := analysis.primitives.members_of("string").get(
                    node.method.value
                )
            )
        ):
            facts.library_methods[node] = member
    for target in analysis.stores:
        # A store fails on a key that is nil or NaN.
        if is_raw(cell_of(target.table)) and not type_of(target.key).may_be(
            NIL | FLOAT
        ):
            facts.raw_accesses.add(target)
    for target, position in analysis.positions.items():
        shape, key = cell_of(target.table).shape, type_of(target.key)
        if shape is None:
            continue
        if is_present(position, key, shape.slot(Part.FIRST_LENGTH).type):
            facts.positions[target] = "within"
        elif position not in ("anywhere", "within"):
            facts.positions[target] = position
