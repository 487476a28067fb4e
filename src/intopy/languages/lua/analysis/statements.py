"""Walks statements and functions, following each path through them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, assert_never

from intopy.languages.lua.analysis import expressions, known_functions, positions
from intopy.languages.lua.analysis.narrowing import assume, require
from intopy.languages.lua.analysis.paths import JoinPoint
from intopy.languages.lua.analysis.state import Analysis, CurrentFunction
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.constraint_graph import (
    ANY_CELL,
    FUNCTION_CELL,
    TypeCell,
    escape,
)
from intopy.languages.lua.types.lattice import NIL, STRING, Results, Type
from intopy.languages.lua.types.lists import (
    ANY_VALUES,
    NO_RETURN,
    escape_values,
    exactly,
    flow_values,
    from_results,
)

_COMMAND_LINE: Final = from_results(Results(0, None, (), Type(NIL | STRING)))


def walk_function(analysis: Analysis, function: nodes.Function) -> None:
    """Walks a body where it stands, to see what is known of constant upvalues."""
    paths, scope = analysis.paths, analysis.scopes.functions[function]
    known = analysis.known_function_of.get(function)
    if known is None:
        results = known_functions.results_for(scope)
        escape_values(results)
    else:
        results = known.results
    analysis.returns[function] = results
    is_program = scope.parent is None and analysis.is_whole_program
    outer = None if scope.parent is None else analysis.current
    position, was_reachable = len(paths.log), paths.is_reachable

    analysis.current = CurrentFunction(
        scope, results, _COMMAND_LINE if is_program else ANY_VALUES
    )
    paths.is_reachable = True
    size = len(paths.current)
    for index, binding in enumerate(function.parameters):
        cell = ANY_CELL if known is None else known.parameters[index]
        analysis.declare(analysis.scopes.declared[binding], cell)
    _walk_statements(analysis, function.body.statements)
    if paths.is_reachable:
        flow_values(analysis.graph, exactly(()), results)

    paths.close_scope(size)
    paths.undo(position)
    paths.is_reachable = was_reachable
    if outer is not None:
        analysis.current = outer


def _walk_block(analysis: Analysis, block: nodes.Block) -> None:
    size = len(analysis.paths.current)
    analysis.descent.visit(_walk_statements, analysis, block.statements)
    analysis.paths.close_scope(size)


def _walk_statements(analysis: Analysis, statements: list[nodes.Statement]) -> None:
    paths = analysis.paths
    for position, node in enumerate(statements):
        if type(node) is nodes.Local:
            _local(analysis, node, statements)
        elif type(node) is nodes.Assign:
            _assign(analysis, node.targets, node.values)
        elif type(node) is nodes.If:
            _if(analysis, node)
        elif type(node) is nodes.Return:
            values = expressions.evaluate_list(analysis, node.values)
            flow_values(analysis.graph, values, analysis.current.results)
            paths.is_reachable = False
        elif type(node) is nodes.CallStatement:
            expressions.evaluate(analysis, node.call)
            if analysis.calls.get(node.call) is NO_RETURN:
                paths.is_reachable = False
        elif type(node) is nodes.FunctionStatement:
            _assign(analysis, [node.target], [node.function])
        elif type(node) is nodes.LocalFunction:
            variable = analysis.scopes.declared[node.binding]
            if not variable.is_assigned:
                known_functions.register(analysis, variable, node.function)
            analysis.declare(variable, FUNCTION_CELL)
            expressions.evaluate(analysis, node.function)
        elif type(node) is nodes.NumericFor:
            _numeric_for(analysis, node, statements, position)
        elif type(node) is nodes.GenericFor:
            _generic_for(analysis, node, statements, position)
        elif type(node) is nodes.While:
            _while(analysis, node)
        elif type(node) is nodes.Repeat:
            _repeat(analysis, node)
        elif type(node) is nodes.Do:
            _walk_block(analysis, node.body)
        elif type(node) is nodes.Break:
            assert analysis.current.loop_exit is not None
            paths.leave_for(analysis.current.loop_exit)
        elif type(node) is nodes.Goto:
            label, current = analysis.scopes.labels[node], analysis.current
            if label in current.labels_behind:
                paths.go_back(current.labels_behind[label])
            else:
                paths.leave_for(current.labels_ahead.setdefault(label, JoinPoint()))
        elif type(node) is nodes.Label:
            _label(analysis, node, statements, position)
        elif type(node) is nodes.Global:
            pass
        else:
            assert_never(node)


def _local(
    analysis: Analysis, node: nodes.Local, statements: list[nodes.Statement]
) -> None:
    variables = [analysis.scopes.declared[binding] for binding in node.bindings]
    for variable, value in zip(variables, node.values, strict=False):
        analysis.definitions.append((variable, value))
        if type(value) is nodes.Function and not variable.is_assigned:
            known_functions.register(analysis, variable, value)
    values = expressions.evaluate_list(analysis, node.values)
    for position, variable in enumerate(variables):
        analysis.declare(variable, values.at(position))
        if not node.values:
            known_functions.register_forward(analysis, variable, statements)
        elif variable.initializer in analysis.library and not variable.is_assigned:
            analysis.aliases[variable] = analysis.library[variable.initializer]


def _assign(
    analysis: Analysis,
    targets: list[nodes.Name | nodes.Index],
    sources: list[nodes.Expression],
) -> None:
    for target in targets:
        if type(target) is nodes.Index:
            expressions.evaluate(analysis, target.table)
            expressions.evaluate(analysis, target.key)
    values = expressions.evaluate_list(analysis, sources)
    analysis.definitions.extend(zip(targets, sources, strict=False))
    stores = [(at, it) for at, it in enumerate(targets) if type(it) is nodes.Index]
    for position, store in stores:
        _store(analysis, store, values.at(position), len(stores) == 1)
    for _, store in stores if analysis.fills else ():
        positions.note_store(analysis, store)
    # Lua assigns from the right, which shows when a variable is named twice.
    for position in range(len(targets) - 1, -1, -1):
        target = targets[position]
        if type(target) is nodes.Name:
            _assign_name(analysis, target, values.at(position))


def _assign_name(analysis: Analysis, target: nodes.Name, value: TypeCell) -> None:
    variable = analysis.scopes.locals.get(target)
    if variable is not None:
        analysis.assign(variable, value)
    elif analysis.is_whole_program:
        analysis.assigned_globals.add(target.name)
        analysis.graph.flow(value, analysis.global_cell(target.name))
    else:
        escape(value)


def _store(
    analysis: Analysis, target: nodes.Index, value: TypeCell, is_alone: bool
) -> None:
    table = analysis.cell_of(target.table)
    analysis.stores.append(target)
    if type(target.key) is nodes.String:
        analysis.tables.store_slot(table, target.key.value, value)
    else:
        if analysis.is_whole_program and table is not ANY_CELL:
            analysis.positions[target] = positions.of_store(analysis, target, is_alone)
        position = analysis.positions.get(target, "anywhere")
        analysis.tables.store(table, analysis.cell_of(target.key), value, position)
        if position == "next":
            # Evaluating the value may add items, and a nil then removes the first.
            analysis.tables.irregular_if_nil(table, value)
    if analysis.is_whole_program:
        require(analysis, target.table, expressions.INDEXABLE)


def _if(analysis: Analysis, node: nodes.If) -> None:
    paths, end = analysis.paths, JoinPoint()
    for branch in node.branches:
        expressions.evaluate(analysis, branch.condition)
        tested = JoinPoint()
        paths.arrive(tested)
        assume(analysis, branch.condition, True)
        _walk_block(analysis, branch.body)
        paths.arrive(end)
        paths.resume(tested)
        assume(analysis, branch.condition, False)
    if node.otherwise is not None:
        _walk_block(analysis, node.otherwise)
    paths.arrive(end)
    paths.resume(end)


def _assigned_in(
    analysis: Analysis, statements: list[nodes.Statement]
) -> Iterator[Variable]:
    """The variables that these statements assign, other than through closures."""
    waiting, variables = [statements], analysis.scopes.locals
    while waiting and analysis.assumptions.follows_paths:
        block = waiting.pop()
        analysis.paths.spend(len(block))
        for node in block:
            match node:
                case nodes.Assign():
                    for target in node.targets:
                        if type(target) is nodes.Name and target in variables:
                            yield variables[target]
                case nodes.FunctionStatement():
                    if type(node.target) is nodes.Name and node.target in variables:
                        yield variables[node.target]
                case nodes.If():
                    waiting.extend(branch.body.statements for branch in node.branches)
                    if node.otherwise is not None:
                        waiting.append(node.otherwise.statements)
                case (
                    nodes.Local()
                    | nodes.CallStatement()
                    | nodes.Return()
                    | nodes.LocalFunction()
                    | nodes.Break()
                    | nodes.Goto()
                    | nodes.Label()
                    | nodes.Global()
                ):
                    pass
                case (
                    nodes.NumericFor()
                    | nodes.GenericFor()
                    | nodes.While()
                    | nodes.Repeat()
                    | nodes.Do()
                ):
                    waiting.append(node.body.statements)
                case _:
                    assert_never(node)


class _Loop:
    """From the head of a loop to the code after the loop."""

    def __init__(self, analysis: Analysis, body: nodes.Block) -> None:
        self._analysis = analysis
        paths, current = analysis.paths, analysis.current
        self._heads = paths.open_loop(_assigned_in(analysis, body.statements))
        self._size = len(paths.current)
        self._outer = current.loop_exit
        self.exit = current.loop_exit = JoinPoint()

    def run(self, body: nodes.Block) -> None:
        self._analysis.descent.visit(_walk_statements, self._analysis, body.statements)

    def leave_if(self, condition: nodes.Expression, truth: bool) -> None:
        analysis, paths = self._analysis, self._analysis.paths
        expressions.evaluate(analysis, condition)
        if type(condition) is nodes.Boolean and condition.value != truth:
            return
        tested = JoinPoint()
        paths.arrive(tested)
        assume(analysis, condition, truth)
        paths.arrive(self.exit)
        paths.resume(tested)
        assume(analysis, condition, not truth)

    def close(self) -> None:
        paths = self._analysis.paths
        paths.close_scope(self._size)
        paths.go_back(self._heads)
        paths.resume(self.exit)
        self._analysis.current.loop_exit = self._outer


def _while(analysis: Analysis, node: nodes.While) -> None:
    loop = _Loop(analysis, node.body)
    loop.leave_if(node.condition, False)
    loop.run(node.body)
    loop.close()


def _repeat(analysis: Analysis, node: nodes.Repeat) -> None:
    loop = _Loop(analysis, node.body)
    loop.run(node.body)
    loop.leave_if(node.condition, True)
    loop.close()


def _for(
    analysis: Analysis,
    bindings: list[nodes.Binding],
    cells: list[TypeCell],
    body: nodes.Block,
) -> None:
    loop = _Loop(analysis, body)
    analysis.paths.arrive(loop.exit)
    for binding, cell in zip(bindings, cells, strict=True):
        analysis.declare(analysis.scopes.declared[binding], cell)
    loop.run(body)
    loop.close()


def _numeric_for(
    analysis: Analysis, node: nodes.NumericFor, block: list[nodes.Statement], place: int
) -> None:
    first = expressions.evaluate(analysis, node.first)
    limit = expressions.evaluate(analysis, node.limit)
    if node.step is None:
        step = expressions.integer(analysis, 1)
    else:
        step = expressions.evaluate(analysis, node.step)
    cell = analysis.graph.derive(analysis.primitives.loop_variable, first, limit, step)
    if analysis.is_whole_program:
        positions.enter_loop(analysis, node, block, place)
    _for(analysis, [node.binding], [cell], node.body)


def _generic_for(
    analysis: Analysis, node: nodes.GenericFor, block: list[nodes.Statement], place: int
) -> None:
    source = node.values[0]
    if len(node.values) == 1:
        analysis.iterated[source] = None
    values = expressions.evaluate_list(analysis, node.values)
    escape_values(values)
    iteration = analysis.iterated.pop(source, None) or ANY_VALUES
    cells = [iteration.at(position) for position in range(len(node.bindings))]
    cells[0] = analysis.graph.only(cells[0], ~NIL)
    if analysis.is_whole_program:
        positions.enter_loop(analysis, node, block, place)
    _for(analysis, node.bindings, cells, node.body)


def _label(
    analysis: Analysis,
    node: nodes.Label,
    statements: list[nodes.Statement],
    position: int,
) -> None:
    paths, current = analysis.paths, analysis.current
    join_point = current.labels_ahead.pop(node, None)
    if join_point is not None:
        paths.arrive(join_point)
        paths.resume(join_point)
    if node not in analysis.backward_labels:
        return
    if current.labels_ahead or not paths.is_reachable:
        # A goto may pass over this label and come back to it, in any state.
        paths.is_reachable = True
        paths.spend(len(paths.current))
        for variable in paths.current:
            paths.set(variable, analysis.variable_cells.get(variable, ANY_CELL))
    later = statements[position:] if analysis.assumptions.follows_paths else []
    current.labels_behind[node] = paths.open_loop(_assigned_in(analysis, later))
