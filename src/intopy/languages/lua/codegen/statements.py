"""Statements: the dispatcher, and `if`."""

from __future__ import annotations

import ast
from functools import partial
from typing import assert_never

from intopy.emit import build
from intopy.emit.comments import is_comment
from intopy.emit.jumps import Destination, falls_through
from intopy.languages.lua.codegen import (
    assignments,
    blocks,
    calls,
    functions,
    logic,
    loops,
)
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.syntax import nodes


def lower(lowering: Lowering, statement: nodes.Statement) -> None:
    lowering.line = statement.line
    remarks, out = lowering.remarks, lowering.out.statements
    if not remarks.is_kept:
        count = len(lowering.frame.temporaries)
        _dispatch(lowering, statement, None)
        if lowering.counts_memory and falls_through(out):
            lowering.clear_temporaries(count)
        return None
    docstring = None
    if lowering.is_annotated:
        lowering.subject = _subject(statement)
    if defines_a_function(statement):
        comments, docstring = remarks.above(statement.start)
        out += comments
    else:
        out += remarks.before(statement.start) + remarks.gap_before(statement.start)
    start = len(out)
    _dispatch(lowering, statement, docstring)
    # Comments from inside an expression go above the statement that holds it.
    remarks.open_block()
    last = max(start, len(out) - 1)
    out[last:last] = remarks.before(statement.end)
    is_simple = len(out) > start and not hasattr(out[-1], "body")
    out += remarks.after(statement, is_simple and not is_comment(out[-1]))
    return None


def _subject(statement: nodes.Statement) -> str:
    match statement:
        case nodes.Local(bindings=[binding], values=[value]) if (
            type(value) is not nodes.Function
        ):
            return binding.name
        case nodes.Assign(targets=[target], values=[value]) if (
            type(value) is not nodes.Function
        ):
            return assignments.function_name(target)
        case nodes.CallStatement(
            call=nodes.Call(arguments=[nodes.Name() as first, *_])
        ):
            return first.name
    return ""


def defines_a_function(statement: nodes.Statement) -> bool:
    match statement:
        case nodes.LocalFunction() | nodes.FunctionStatement():
            return True
        case nodes.Local(bindings=[_], values=[nodes.Function()]):
            return True
        case nodes.Assign(targets=[_], values=[nodes.Function()]):
            return True
    return False


def _dispatch(
    lowering: Lowering, statement: nodes.Statement, docstring: ast.stmt | None
) -> None:
    if type(statement) is nodes.Local:
        assignments.local(lowering, statement, docstring)
    elif type(statement) is nodes.Assign:
        if len(statement.targets) == len(statement.values) == 1:
            target, source = statement.targets[0], statement.values[0]
            assignments.assign_one(lowering, target, source, docstring)
        else:
            assignments.assign_many(lowering, statement)
    elif type(statement) is nodes.If:
        _branches(lowering, statement)
    elif type(statement) is nodes.Return:
        functions.lower_return(lowering, statement)
    elif type(statement) is nodes.CallStatement:
        lowering.emit(
            ast.Expr(calls.lower(lowering, statement.call, "none").operand.node)
        )
    elif type(statement) is nodes.FunctionStatement:
        assignments.assign_one(
            lowering, statement.target, statement.function, docstring
        )
    elif type(statement) is nodes.LocalFunction:
        variable = lowering.scopes.declared[statement.binding]
        assignments.local_function(lowering, variable, statement.function, docstring)
    elif isinstance(
        statement, (nodes.GenericFor, nodes.NumericFor, nodes.While, nodes.Repeat)
    ):
        loops.lower(lowering, statement)
    elif type(statement) is nodes.Do:
        lowering.out.statements += blocks.lower(lowering, statement.body)
    elif type(statement) is nodes.Break:
        jump(lowering, Destination(lowering.frame.loops[-1], "break", "done"))
    elif type(statement) is nodes.Goto:
        blocks.goto(lowering, statement)
    elif type(statement) is nodes.Label:
        pass
    else:
        assert_never(statement)


def jump(lowering: Lowering, destination: Destination) -> None:
    for statement in lowering.frame.jumps.to(destination):
        lowering.emit(statement)


def _branches(lowering: Lowering, statement: nodes.If) -> None:
    top: list[ast.stmt] = []
    chain = top
    # Set while no branch has run, once a test has needed statements of its own.
    undecided: str | None = None
    all_leave = lowering.is_annotated
    for branch in statement.branches:
        lowering.line = branch.line
        before, test = lowering.out.capture_conditional(
            partial(logic.condition, lowering, branch.condition)
        )
        if before and chain is not top:
            # Start again at the top, or a long chain of these would nest too deeply.
            undecided = lowering.frame.names.fresh("undecided")
            top.insert(0, build.assign(undecided, ast.Constant(False)))
            chain.append(build.assign(undecided, ast.Constant(True)))
            chain = []
            top.append(
                lowering.mark(ast.If(build.name(undecided), chain, []), branch.line)
            )
        body = build.suite(blocks.lower(lowering, branch.body))
        node = lowering.mark(ast.If(test.node, body, []), branch.line)
        all_leave = all_leave and not falls_through(body)
        chain += (*before, node)
        chain = node.orelse
    if statement.otherwise is not None:
        body = blocks.lower(lowering, statement.otherwise)
        if all_leave and undecided is None:
            top += body
        elif body:
            chain += build.suite(body)
    lowering.out.statements += top
