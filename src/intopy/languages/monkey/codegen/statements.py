"""Blocks, `let`, `return`, `if` and functions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from intopy.emit import build
from intopy.emit.jumps import falls_through
from intopy.languages.monkey import nodes, printing
from intopy.languages.monkey.codegen import expressions, operations
from intopy.languages.monkey.codegen.context import Lowering, Operand
from intopy.languages.monkey.lattice import NULL, Type

# Emits what is to be done with a block's value.
Sink: TypeAlias = Callable[[Lowering, Operand], None]


def lower_program(lowering: Lowering, body: list[nodes.Statement]) -> None:
    """A `return` at the top level is a `break` from a loop around the whole."""
    _declare_unbound(lowering)
    sink = _set_result if body else _discard
    lowered, _ = lowering.out.capture(lambda: _block(lowering, body, sink))
    if lowered and isinstance(lowered[-1], ast.Break):
        lowered.pop()
        lowering.breaks -= 1
    if lowering.breaks:
        lowered = [build.loop_forever([*lowered, ast.Break()])]
    lowering.out.statements += lowered


def _null() -> Operand:
    return Operand(ast.Constant(None), "Value", Type(NULL), is_stable=True)


def _discard(lowering: Lowering, operand: Operand) -> None:
    if not operand.is_stable:
        lowering.emit(ast.Expr(operand.node))


def _set_result(lowering: Lowering, operand: Operand) -> None:
    if lowering.session is None:
        _discard(lowering, operand)
    else:
        lowering.emit(build.assign(lowering.session[1], operand.node))


def _return(lowering: Lowering, operand: Operand) -> None:
    if lowering.function is None:
        _set_result(lowering, operand)
        lowering.emit(ast.Break())
        lowering.breaks += 1
    else:
        result = lowering.coerced(operand, lowering.result_of(lowering.function))
        lowering.emit(ast.Return(result))


def _block(lowering: Lowering, block: list[nodes.Statement], sink: Sink) -> None:
    outer, lowering.narrowed = lowering.narrowed, set(lowering.narrowed)
    for statement in nodes.reachable(block):
        first = len(lowering.out.statements)
        _statement(lowering, statement, sink if statement is block[-1] else _discard)
        if not lowering.is_type_checked:
            # Python's own tracebacks and debuggers then show the source's lines.
            line = lowering.source.line_of(statement.start)
            for lowered in lowering.out.statements[first:]:
                if not lowering.sites.site_of(lowered):
                    lowering.sites.mark(lowered, line)
    if not block:
        sink(lowering, _null())
    lowering.narrowed = outer


def _statement(lowering: Lowering, statement: nodes.Statement, sink: Sink) -> None:
    if isinstance(statement, nodes.Let):
        _let(lowering, statement)
        if sink is not _set_result:
            sink(lowering, _null())
    elif isinstance(statement, nodes.Return):
        _statement(lowering, statement.value, _return)
    elif isinstance(statement, nodes.If):
        lowering.descent.into(_if, lowering, statement, sink)
    else:
        sink(lowering, expressions.value(lowering, statement))


def _let(lowering: Lowering, let: nodes.Let) -> None:
    variable = lowering.scopes.targets.get(let)
    if variable is not None and variable.definition is not None:
        define(lowering, variable.definition, lowering.identifiers[variable])
        return
    operand = expressions.value(lowering, let.value)
    if variable is None:
        assert lowering.session is not None
        table = build.name(lowering.session[0])
        entry = ast.Subscript(table, ast.Constant(let.name), build.STORE)
        lowering.emit(build.assign(entry, operand.node))
        return
    proved = lowering.type_of(variable)
    is_declared = variable in lowering.declared
    annotation = None if is_declared else lowering.annotation_of(proved)
    lowering.declared.add(variable)
    bound = lowering.coerced(operand, proved)
    lowering.emit(build.assign(lowering.identifiers[variable], bound, annotation))


def _declare_unbound(lowering: Lowering) -> None:
    for variable in lowering.scope.variables.values():
        if variable.may_be_read_unbound:
            lowering.declared.add(variable)
            annotation = lowering.annotation("Value")
            if annotation is not None:
                annotation = build.union([annotation, lowering.runtime("Unbound")])
            name = lowering.identifiers[variable]
            lowering.emit(build.assign(name, lowering.runtime("UNBOUND"), annotation))


def _test(lowering: Lowering, node: nodes.If) -> ast.expr:
    return operations.truth(lowering, expressions.value(lowering, node.condition))


def _if(lowering: Lowering, node: nodes.If, sink: Sink) -> None:
    test = _test(lowering, node)
    body, otherwise = (
        lowering.out.capture(partial(_block, lowering, block, sink))[0]
        for block in (node.consequence, node.alternative or [])
    )
    if falls_through(body):
        lowering.emit(ast.If(test, build.suite(body), otherwise))
    else:
        lowering.out.statements += [ast.If(test, body, []), *otherwise]


def if_value(lowering: Lowering, node: nodes.If) -> Operand:
    """A conditional expression, or else a statement that assigns a variable."""
    proved = lowering.facts.types[node]
    # Their target is filled in later, if a variable turns out to be needed.
    assignments: list[ast.Assign] = []

    def keep(lowering: Lowering, operand: Operand) -> None:
        assignments.append(ast.Assign([], lowering.coerced(operand, proved)))
        lowering.emit(assignments[-1])

    test = _test(lowering, node)
    body, otherwise = (
        lowering.out.capture(partial(_block, lowering, block, keep))[0]
        for block in (node.consequence, node.alternative or [])
    )
    if len(assignments) == 2 and body + otherwise == assignments:
        either = ast.IfExp(test, *(each.value for each in assignments))
        return lowering.annotated(either, proved)
    name = lowering.names.fresh("value")
    for assignment in assignments:
        assignment.targets = [build.target(name)]
    if (annotation := lowering.annotation_of(proved)) is not None:
        lowering.emit(ast.AnnAssign(build.target(name), annotation, None, 1))
    lowering.emit(ast.If(test, body, otherwise))
    return replace(lowering.annotated(build.name(name), proved), is_stable=True)


def define(lowering: Lowering, function: nodes.Function, name: str) -> None:
    outer = lowering.function, lowering.names, lowering.nesting
    lowering.function, lowering.names, lowering.nesting = (
        function,
        lowering.namespace(),
        0,
    )
    lowering.declared.update(lowering.scope.parameters)
    parameters = [
        ast.arg(
            lowering.identifiers[each], lowering.annotation_of(lowering.type_of(each))
        )
        for each in lowering.scope.parameters
    ]
    surplus = None
    if function in lowering.facts.given_extra_arguments:
        surplus = ast.arg(lowering.names.discard(), lowering.annotation("Value"))

    def lower_body() -> None:
        _declare_unbound(lowering)
        _block(lowering, function.body, _return)

    body, _ = lowering.out.capture(lambda: lowering.descent.into(lower_body))
    signature = build.parameters(parameters, rest=surplus)
    returns = lowering.annotation_of(lowering.result_of(function))
    definition = build.function(name, signature, body, returns)
    if function in lowering.facts.printed:
        text = ast.Constant(printing.function_text(function))
        definition.decorator_list = [lowering.helper("shown_as", text)]
    lowering.function, lowering.names, lowering.nesting = outer
    lowering.emit(definition)
