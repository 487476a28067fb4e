"""Variables that always hold one function, and what flows through calls to them."""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from intopy.languages.lua.analysis.state import Analysis, KnownFunction
from intopy.languages.lua.scopes.variables import FunctionScope, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.constraint_graph import ANY_CELL, cyclic_cell
from intopy.languages.lua.types.lists import CellList, empty_list, escape_values

# Results past this position share one type.
_MAX_WIDTH: Final = 12
_CONSTANTS: Final = (
    nodes.Function,
    nodes.Number,
    nodes.String,
    nodes.Boolean,
    nodes.Nil,
)


def results_for(scope: FunctionScope) -> CellList:
    width = 0
    for statement in scope.returns:
        values = statement.values
        passes_on = bool(values) and isinstance(values[-1], nodes.MULTI_VALUED)
        width = max(width, len(values) + 2 * passes_on)
    return empty_list(min(width, _MAX_WIDTH))


def register(analysis: Analysis, variable: Variable, function: nodes.Function) -> None:
    if analysis.trusts(variable):
        results = results_for(analysis.scopes.functions[function])
        known = KnownFunction(
            function, [cyclic_cell() for _ in function.parameters], results
        )
        analysis.known_functions[variable] = analysis.known_function_of[function] = (
            known
        )


def register_forward(
    analysis: Analysis, variable: Variable, statements: list[nodes.Statement]
) -> None:
    """Handles `local f ... function f() end`, if nothing can read `f` in between."""
    if (
        not variable.is_assigned
        or variable.is_assigned_by_closure
        or not analysis.assumptions.follows_paths
    ):
        return
    names = _names_of(analysis, variable)
    if len(names) != variable.reads + 1:
        return
    first_use = min(name.start for name in names)
    position = bisect_right(statements, variable.binding.start, key=lambda s: s.start)
    later = statements[position:] if analysis.scopes.labels else ()
    analysis.paths.spend(len(later))
    if any(type(statement) is nodes.Label for statement in later):
        return
    position = bisect_right(statements, first_use, key=lambda s: s.start) - 1
    for index in range(position, len(statements)):
        analysis.paths.spend(1)
        statement = statements[index]
        target, function = _definition(statement)
        if target is None or function is None:
            if not _has_no_effect(statement):
                return
        elif analysis.scopes.locals.get(target) is variable:
            register(analysis, variable, function)
            return
        elif target in analysis.scopes.globals and not analysis.is_whole_program:
            return


def _names_of(analysis: Analysis, variable: Variable) -> list[nodes.Name]:
    if analysis.names is None:
        analysis.names = {}
        for name, meant in analysis.scopes.locals.items():
            if meant.is_assigned:
                analysis.names.setdefault(meant, []).append(name)
    return analysis.names[variable]


def _definition(
    statement: nodes.Statement,
) -> tuple[nodes.Name, nodes.Function] | tuple[None, None]:
    if type(statement) is nodes.FunctionStatement:
        if type(statement.target) is nodes.Name:
            return statement.target, statement.function
    elif type(statement) is nodes.Assign:
        match statement.targets, statement.values:
            case [nodes.Name() as target], [nodes.Function() as function]:
                return target, function
    return None, None


def _has_no_effect(statement: nodes.Statement) -> bool:
    """Whether it reads no variable and runs no other code."""
    if type(statement) is nodes.Local:
        return all(map(_is_constant, statement.values))
    return type(statement) is nodes.LocalFunction


def _is_constant(value: nodes.Expression) -> bool:
    if type(value) is nodes.Table:
        return all(
            isinstance(field.value, _CONSTANTS)
            and (field.key is None or isinstance(field.key, _CONSTANTS))
            for field in value.fields
        )
    return isinstance(value, _CONSTANTS)


def is_private(analysis: Analysis, variable: Variable, known: KnownFunction) -> bool:
    calls = len(known.calls)
    return analysis.assumptions.trusts_callers and calls == variable.reads > 0


def connect_calls(analysis: Analysis) -> None:
    """Gives each function its arguments, once all the calls are known."""
    graph = analysis.graph
    for variable, known in analysis.known_functions.items():
        parameters, results = known.parameters, known.results
        if analysis.is_exposed(variable):
            for cell in (*parameters, *results.leading, results.rest):
                analysis.expose(cell)
        if not analysis.is_whole_program:
            # `debug` may hand the function out, or put another in its place.
            escape_values(results)
            for _, arguments in known.calls:
                escape_values(arguments)
        if is_private(analysis, variable, known):
            for _, arguments in known.calls:
                for position, parameter in enumerate(parameters):
                    graph.flow(arguments.at(position), parameter)
                if known.function.is_vararg:
                    escape_values(arguments, len(parameters))
            continue
        for parameter in parameters:
            graph.flow(ANY_CELL, parameter)
        for _, arguments in known.calls:
            escape_values(arguments)
        escape_values(results)
