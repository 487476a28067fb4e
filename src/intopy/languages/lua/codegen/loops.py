"""`while`, `repeat` and both kinds of `for`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Final, TypeAlias, assert_never

from intopy.emit import build
from intopy.emit.jumps import Destination, Loop
from intopy.languages.lua.codegen import (
    blocks,
    calls,
    expressions,
    logic,
    variables,
)
from intopy.languages.lua.codegen.context import Lowering, Storage
from intopy.languages.lua.codegen.operands import Operand, fits
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY_KIND, INTEGER, NUMBER, Type

AnyLoop: TypeAlias = nodes.While | nodes.Repeat | nodes.NumericFor | nodes.GenericFor
LOOPS: Final = (nodes.While, nodes.Repeat, nodes.NumericFor, nodes.GenericFor)
# These give no value to close, unless a program replaces them.
_PAIR_ITERATORS: Final = ("pairs", "ipairs")
_SIMPLE_ITERATORS: Final = (*_PAIR_ITERATORS, "gmatch", "codes")
_ITERATOR: Final = "for iterator 'for iterator'"


def lower(lowering: Lowering, statement: AnyLoop) -> None:
    frame = lowering.frame
    loop, frame.next_loop = frame.next_loop or Loop(), None
    match statement:
        case nodes.GenericFor():
            # Lua makes no tail call here, whether or not there is a value to close.
            frame.closings += 1
            if not _keyless_for(lowering, statement, loop):
                _generic_for(lowering, statement, loop)
            frame.closings -= 1
        case nodes.NumericFor():
            _numeric_for(lowering, statement, loop)
        case nodes.While():
            _while(lowering, statement, loop)
        case nodes.Repeat():
            _repeat(lowering, statement, loop)
        case _:
            assert_never(statement)


def emit(lowering: Lowering, loop: Loop, statement: ast.stmt, line: int) -> None:
    for part in (*loop.before, statement, *loop.after):
        lowering.out.statements.append(lowering.mark(part, line, _ITERATOR))


def _body(
    lowering: Lowering,
    block: nodes.Block,
    loop: Loop,
    ending: blocks.Step | None = None,
) -> list[ast.stmt]:
    frame = lowering.frame
    frame.loops.append(loop)
    with frame.jumps.inside(loop):
        body = blocks.lower(lowering, block, loop, ending)
    frame.loops.pop()
    return body


def _while(lowering: Lowering, statement: nodes.While, loop: Loop) -> None:
    before, test = lowering.out.capture(
        lambda: logic.condition(lowering, statement.condition)
    )
    body = _body(lowering, statement.body, loop)
    if before:
        leave = ast.If(build.negation(test.node), [ast.Break()], [])
        node = build.loop_forever([*before, leave, *body])
    else:
        node = ast.While(test.node, build.suite(body), [])
    emit(lowering, loop, node, statement.line)


def _repeat(lowering: Lowering, statement: nodes.Repeat, loop: Loop) -> None:
    def until() -> None:
        lowering.line = statement.condition.line
        test = logic.condition(lowering, statement.condition).node
        leave = lowering.frame.jumps.to(Destination(loop, "break", "done"))
        if type(test) is not ast.Constant:
            lowering.emit(ast.If(test, leave, []))
        elif test.value:
            lowering.out.statements += leave

    ending = blocks.Step(statement.body.end, until)
    body = _body(lowering, statement.body, loop, ending)
    emit(lowering, loop, build.loop_forever(build.suite(body)), statement.line)


def _numeric_for(lowering: Lowering, statement: nodes.NumericFor, loop: Loop) -> None:
    step = [] if statement.step is None else [statement.step]
    first, limit, *strides = expressions.values(
        lowering, statement.first, statement.limit, *step
    )
    stride = strides[0].type if strides else Type(INTEGER, 1, 1)
    is_integer = first.type.kinds == stride.kinds == INTEGER
    if (
        is_integer
        and limit.type.kinds == INTEGER
        and (stride.low > 0 or stride.high < 0)
    ):
        start, last, *rest = (
            lowering.coerce(o, INTEGER) for o in (first, limit, *strides)
        )
        stop = _offset(last, 1 if stride.low > 0 else -1)
        is_from_zero = type(start) is ast.Constant and start.value == 0 and not rest
        values = build.call(
            build.name("range"), *([] if is_from_zero else [start]), stop, *rest
        )
    else:
        static = INTEGER if is_integer else ANY_KIND
        start, *rest = (
            lowering.coerce(operand, static) for operand in (first, *strides)
        )
        values = lowering.helper("numeric_range", start, lowering.lua(limit), *rest)
        lowering.mark(values, statement.line)
    node = _for(
        lowering,
        statement,
        [statement.binding],
        [INTEGER if is_integer else NUMBER],
        loop,
    )
    emit(lowering, loop, node(values), statement.line)


def _offset(node: ast.expr, amount: int) -> ast.expr:
    """`node + amount`, folded into any constant that it ends with."""
    if type(node) is ast.Constant and type(node.value) is int:
        return build.constant(node.value + amount)
    if type(node) is ast.BinOp and isinstance(node.op, (ast.Add, ast.Sub)):
        right = node.right
        if type(right) is ast.Constant and type(right.value) is int:
            amount += right.value if type(node.op) is ast.Add else -right.value
            node = node.left
    if not amount:
        return node
    return ast.BinOp(
        node, ast.Add() if amount > 0 else ast.Sub(), ast.Constant(abs(amount))
    )


def _for(
    lowering: Lowering,
    statement: nodes.NumericFor | nodes.GenericFor,
    bindings: list[nodes.Binding],
    statics: list[int],
    loop: Loop,
) -> Callable[[ast.expr], ast.stmt]:
    """Lowers the variables and the body; the result takes what they iterate over."""
    start = variables.open_scope(lowering)
    prologue, names = lowering.out.capture(lambda: _bind(lowering, bindings, statics))
    body = build.suite(prologue + _body(lowering, statement.body, loop))
    loop.after[:0] = variables.close_scope(lowering, start)
    target = build.targets([build.target(name) for name in names])
    return lambda values: ast.For(target, values, body, [])


def _bind(
    lowering: Lowering, bindings: list[nodes.Binding], statics: list[int]
) -> list[str]:
    names: list[str] = []
    for binding, static in zip(bindings, statics, strict=False):
        variable = lowering.scopes.declared[binding]
        proven = lowering.facts.type_of_variable(variable)
        if variables.needs_cell(lowering, variable) or (
            variable.is_assigned and not fits(proven.kinds, static)
        ):
            names.append(lowering.frame.names.fresh(f"next_{binding.name}"))
            given = Type(static) if static != ANY_KIND else proven
            turn = lowering.temporary(
                names[-1], Operand(ast.Constant(None), given, static)
            )
            variables.declare(lowering, variable, turn)
        elif shared := _placeholder_around(lowering, variable, static):
            lowering.storage[variable] = Storage(shared, static)
            lowering.frame.declared.append(variable)
            names.append(shared)
        else:
            names.append(variables.allocate(lowering, variable, static)[0].name)
            variables.guard_once(lowering, variable)
    return names + [lowering.frame.names.discard() for _ in statics[len(names) :]]


def _placeholder_around(lowering: Lowering, variable: Variable, static: int) -> str:
    """For a `_` that nothing uses, the Python name of another that it can share."""
    if _may_drop(lowering, variable):
        for outer in lowering.frame.declared:
            if (
                _is_placeholder(outer)
                and outer.is_in_loop
                and outer.initializer is None
                and lowering.storage[outer].static == static
            ):
                return lowering.storage[outer].name
    return ""


def _may_drop(lowering: Lowering, variable: Variable) -> bool:
    """Whether readable code can do without a variable of its own for it."""
    return lowering.is_annotated and _is_placeholder(variable)


def _is_placeholder(variable: Variable) -> bool:
    return variable.name == "_" and not variable.reads and not variable.is_assigned


def _generic_for(lowering: Lowering, statement: nodes.GenericFor, loop: Loop) -> None:
    bindings, line = statement.bindings, statement.line
    values = _pairs(lowering, statement) if len(bindings) <= 2 else None
    if values is not None:
        key = lowering.scopes.declared[bindings[0]]
        if lowering.hints is not None and not (key.reads or key.is_assigned):
            lowering.hints.keyless_loops.add(values[0])
        node = _for(lowering, statement, bindings, [values[1], ANY_KIND], loop)
        return emit(lowering, loop, node(values[0]), line)
    triple = calls.as_results(lowering, *calls.value_list(lowering, statement.values))
    may_close = _may_close(lowering, statement.values)
    node = _for(lowering, statement, bindings, [ANY_KIND] * len(bindings), loop)
    name = lowering.invent_temporary("loop") if may_close else None
    source = triple if name is None else build.name(name)
    if len(bindings) == 1:
        rows = lowering.helper("iterate", source)
    else:
        rows = lowering.helper("iterate_rows", ast.Constant(len(bindings)), source)
    start = statement.values[0]
    # The runtime has native iterators for these.
    is_native = _called_name(lowering, start) == "gmatch" or (
        type(start) is nodes.Name and start.name == "next"
    )
    is_unclosed = may_close or not calls.is_open(lowering, statement.values[-1])
    if lowering.hints is not None and is_unclosed and not is_native:
        lowering.hints.stepped_loops.add(rows)
    whole = node(lowering.mark(rows, line, _ITERATOR))
    if name is not None:
        guard = lowering.mark(lowering.helper("closing_loop", triple), line)
        inner = lowering.mark(whole, line, _ITERATOR)
        whole = ast.With([ast.withitem(guard, build.target(name))], [inner])
    return emit(lowering, loop, whole, line)


def _keyless_for(lowering: Lowering, statement: nodes.GenericFor, loop: Loop) -> bool:
    """Lowers `for _, v in ipairs(t)` to readable code, if that is what it is."""
    match statement:
        case nodes.GenericFor(
            bindings=[key, value],
            values=[nodes.Call(callee=callee, arguments=[table]) as call],
        ) if (
            _may_drop(lowering, lowering.scopes.declared[key])
            and _called_name(lowering, call) == "ipairs"
            and not calls.is_open(lowering, table)
        ):
            pass
        case _:
            return False
    match table:
        case nodes.Table(fields=[nodes.Field(key=None, value=nodes.Vararg())]):
            helper = "each_argument"
            parts = [
                expressions.value(lowering, callee),
                calls.varargs(lowering).operand,
            ]
        case _:
            helper, parts = "each_value", expressions.values(lowering, callee, table)
    values = lowering.helper(helper, *map(lowering.lua, parts))
    lowering.mark(values, call.line, variables.describe(lowering, callee))
    lowering.storage[lowering.scopes.declared[key]] = Storage("_")
    node = _for(lowering, statement, [value], [ANY_KIND], loop)
    emit(lowering, loop, node(values), statement.line)
    return True


def _called_name(lowering: Lowering, expression: nodes.Expression) -> str:
    if type(expression) is nodes.MethodCall:
        return expression.method.value
    if type(expression) is not nodes.Call:
        return ""
    callee, facts = expression.callee, lowering.facts
    found = facts.library.get(callee) or facts.likely_library.get(callee)
    member = found and found.name
    if (
        member is None
        and type(callee) is nodes.Name
        and callee in lowering.scopes.globals
    ):
        member = callee.name
    return (member or "").rpartition(".")[2]


def _pairs(
    lowering: Lowering, statement: nodes.GenericFor
) -> tuple[ast.expr, int] | None:
    """The turns of a loop over `pairs(t)` or `ipairs(t)`, and the type of its keys."""
    match statement.values:
        case [nodes.Call(callee=callee, arguments=[table]) as call] if (
            _called_name(lowering, call) in _PAIR_ITERATORS
        ):
            pass
        case _:
            return None
    member = lowering.member_name(callee)
    if calls.is_open(lowering, table):
        member = None
    if member is None:
        parts = calls.value_list(
            lowering, [table], [expressions.value(lowering, callee)]
        )
        node = lowering.helper("entries", *calls.items(lowering, *parts))
        if lowering.hints is not None and _called_name(lowering, call) == "ipairs":
            lowering.hints.item_loops.add(node)
    else:
        helper = "each_item" if member == "ipairs" else "each_pair"
        node = lowering.helper(helper, lowering.lua(expressions.value(lowering, table)))
    lowering.mark(node, call.line, variables.describe(lowering, callee))
    return node, INTEGER if member == "ipairs" else ANY_KIND


def _may_close(lowering: Lowering, values: list[nodes.Expression]) -> bool:
    last = values[-1]
    if len(values) >= 4 or not calls.is_open(lowering, last):
        return len(values) >= 4
    if len(values) == 1 and _called_name(lowering, last) in _SIMPLE_ITERATORS:
        return False
    if isinstance(last, (nodes.Call, nodes.MethodCall)):
        most = lowering.facts.results_of(last).most
        return most is None or len(values) - 1 + most >= 4
    return True
