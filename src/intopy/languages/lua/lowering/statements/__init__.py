"""Statements: the dispatcher, with their comments, and `if`."""

from __future__ import annotations

from functools import partial
from typing import assert_never

from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body, falls_through
from intopy.languages.lua.lowering.context import JumpTarget, Lowering
from intopy.languages.lua.lowering.expressions import calls, logic
from intopy.languages.lua.lowering.naming import subject_of
from intopy.languages.lua.lowering.statements import assignments, blocks, loops, returns
from intopy.languages.lua.syntax import nodes


def function_body(lowering: Lowering, block: nodes.Block) -> None:
    blocks.lower_into_current(lowering, block)
    if not lowering.frame.is_module and falls_through(lowering.out.statements):
        returns.at_end(lowering, block)


def lower(lowering: Lowering, statement: nodes.Statement) -> None:
    lowering.line = statement.line
    comments, out = lowering.comments, lowering.out.statements
    if not comments.is_kept:
        count = len(lowering.frame.temporaries)
        _dispatch(lowering, statement, None)
        if lowering.counts_memory and falls_through(out):
            lowering.clear_temporaries(count)
        return
    docstring = None
    if lowering.is_readable:
        lowering.subject = subject_of(statement)
    if defines_a_function(statement):
        above, docstring = comments.above(statement.start)
        out += above
    else:
        out += comments.before(statement.start) + comments.gap_before(statement.start)
    start = len(out)
    _dispatch(lowering, statement, docstring)
    # Comments from inside an expression go above the statement that holds it.
    comments.open_block()
    last = max(start, len(out) - 1)
    out[last:last] = comments.before(statement.end)
    out += comments.after(statement, len(out) > start and _is_code(out[-1]))


def _is_code(statement: ir.Statement) -> bool:
    return type(statement) is not ir.Declare or statement.value is not None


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
    lowering: Lowering, statement: nodes.Statement, docstring: str | None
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
        returns.lower(lowering, statement)
    elif type(statement) is nodes.CallStatement:
        lowering.emit(ir.Evaluate(lowering.line, calls.lower(lowering, statement.call)))
    elif type(statement) is nodes.FunctionStatement:
        target, function = statement.target, statement.function
        assignments.assign_one(lowering, target, function, docstring)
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
        loop = lowering.frame.loops[-1]
        lowering.emit(lowering.jump(JumpTarget(loop, "break", "done")))
    elif type(statement) is nodes.Goto:
        blocks.goto(lowering, statement)
    elif type(statement) is nodes.Label or type(statement) is nodes.Global:
        pass
    else:
        assert_never(statement)


def _branches(lowering: Lowering, statement: nodes.If) -> None:
    top: Body = []
    node: ir.If | None = None
    for branch in statement.branches:
        line = lowering.line = branch.line
        before, test = lowering.out.capture_conditional(
            partial(logic.condition, lowering, branch.condition)
        )
        if node is None:
            node = ir.If(line, [], [])
            top += (*before, node)
        elif before:
            # Start again at the top, or a long chain of these would nest too deeply.
            undecided = building.temporary("undecided", building.A_BOOLEAN)
            undecided.is_unboxed = True
            top.insert(0, ir.Save(line, undecided, building.boolean(False)))
            node.otherwise.append(ir.Save(line, undecided, building.boolean(True)))
            node = ir.If(line, [], [])
            top.append(building.when(line, undecided, [*before, node]))
        node.branches.append(ir.Branch(line, test, blocks.lower(lowering, branch.body)))
    if node is not None and statement.otherwise is not None:
        node.otherwise = blocks.lower(lowering, statement.otherwise)
    lowering.out.statements += top
