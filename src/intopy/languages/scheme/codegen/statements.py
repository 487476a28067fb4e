"""Nodes as Python statements, each with a destination for its value."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace

from intopy.emit import build, jumps
from intopy.emit.comments import is_comment
from intopy.languages.scheme import kinds as k
from intopy.languages.scheme import nodes
from intopy.languages.scheme.analysis.inference import is_simple
from intopy.languages.scheme.codegen import expressions, functions, loops
from intopy.languages.scheme.codegen.context import DISCARD, Destination, Lowering
from intopy.languages.scheme.nodes import Node


def lower(lowering: Lowering, node: Node, destination: Destination) -> None:
    outer = lowering.span, lowering.nesting
    lowering.span, lowering.nesting = node.span or lowering.span, 0
    if type(node) is not nodes.Define or type(node.value) is not nodes.Lambda:
        lowering.out.statements += lowering.comments.before(node.span)
    lowering.descent.into(_lower, lowering, node, destination)
    lowering.span, lowering.nesting = outer


def suite(lowering: Lowering, node: Node, destination: Destination) -> list[ast.stmt]:
    return lowering.out.capture(lambda: lower(lowering, node, destination))[0]


def _lower(lowering: Lowering, node: Node, destination: Destination) -> None:
    if type(node) is nodes.Block:
        leading(lowering, node)
        lower(lowering, node.items[-1], destination)
    elif type(node) is nodes.Loop:
        _loop(lowering, node, destination)
    elif type(node) is nodes.Jump:
        _jump(lowering, node)
    elif type(node) is nodes.If and not _is_one_test(node, destination):
        condition = expressions.test(lowering, node.test)
        consequent = suite(lowering, node.consequent, destination)
        _branch(
            lowering, node.test, condition, consequent, node.alternative, destination
        )
    elif type(node) is nodes.Or and not _is_one_test(node, destination):
        condition, first = expressions.first_of(lowering, node)
        found = lowering.out.capture(lambda: _deliver(lowering, first, destination))[0]
        _branch(lowering, node.first, condition, found, node.second, destination)
    elif type(node) is nodes.Call and destination.action == "discard":
        _deliver(lowering, expressions.call(lowering, node), destination)
    else:
        _deliver(lowering, expressions.value(lowering, node).expression, destination)


def _is_one_test(node: nodes.If | nodes.Or, destination: Destination) -> bool:
    """An `and` or `or` of booleans reads best as one expression."""
    if destination.action == "discard" or not k.within(node.kinds, k.BOOL):
        return False
    is_logic = type(node) is not nodes.If or nodes.is_constant(node.alternative, False)
    return is_logic and is_simple(node)


def _branch(
    lowering: Lowering,
    test: Node,
    condition: ast.expr,
    consequent: list[ast.stmt],
    otherwise: Node,
    destination: Destination,
) -> None:
    alternative = suite(lowering, otherwise, destination)
    if not consequent and alternative:
        condition = expressions.negated(condition, test)
        consequent, alternative = alternative, []
    code = [each for each in alternative if not is_comment(each)]
    if len(code) == 1 and type(code[0]) is ast.If:
        # A comment goes inside its clause, or there could be no `elif`.
        code[0].body[:0] = filter(is_comment, alternative)
        alternative = code
    elif alternative:
        build.suite(alternative)
    lowering.emit(ast.If(condition, build.suite(consequent), alternative))


def _deliver(lowering: Lowering, value: ast.expr, destination: Destination) -> None:
    if destination.action == "return":
        lowering.emit(ast.Return(value))
    elif destination.action == "assign":
        lowering.emit(build.assign(destination.name, value))
    elif not isinstance(value, ast.Constant | ast.Name):
        lowering.emit(ast.Expr(value))
    if destination.leaving is not None:
        leave = jumps.Destination(destination.leaving, "break", "done")
        lowering.emit(*lowering.current.jumps.to(leave))


def leading(lowering: Lowering, block: nodes.Block) -> None:
    """All of a block but its last item."""
    name_definitions(lowering, block.items)
    has_function = False
    for item in block.items if block.is_recursive and not lowering.is_direct else ():
        if type(item) is nodes.Define and item.value is not None:
            variable = item.variable
            has_function |= type(item.value) is nodes.Lambda
            # A type checker wants a variable before any `nonlocal` that names it.
            if has_function and variable.is_assigned and variable.is_captured:
                lowering.declare(lowering.name(variable), variable.kinds)
                lowering.current.declared.add(variable)
    for item in block.items[:-1]:
        lower(lowering, item, DISCARD)


def name_definitions(lowering: Lowering, items: list[Node]) -> None:
    """A function may mention a variable that is defined after it."""
    for item in items:
        if type(item) is nodes.Define:
            lowering.name(item.variable)
        elif type(item) is nodes.DefineRecord:
            functions.name_record(lowering, item.record)


def effect(
    lowering: Lowering, node: nodes.Assign | nodes.Define | nodes.DefineRecord
) -> None:
    if isinstance(node, nodes.DefineRecord):
        functions.define_record(lowering, node.record)
    elif isinstance(node, nodes.Define):
        define(lowering, node.variable, node.value)
    else:
        variable, value = node.variable, expressions.value(lowering, node.value)
        if variable.owner is not lowering.current.function:
            lowering.current.outer_assigned[variable] = None
        lowering.emit(update(variable, lowering.name(variable), value.expression))


def update(variable: nodes.Variable, name: str, value: ast.expr) -> ast.stmt:
    assign: Callable[[str, ast.expr], ast.stmt] = build.assign
    if k.within(variable.kinds, k.NUMBER):
        assign = build.update
    return assign(name, value)


def define(lowering: Lowering, variable: nodes.Variable, value: Node | None) -> None:
    name = lowering.name(variable)
    if type(value) is nodes.Lambda and (variable.function or variable.is_open):
        functions.named(lowering, value, name, suite)
    elif value is not None and variable in lowering.current.declared:
        lower(lowering, value, Destination("assign", name))
    elif value is None:
        lowering.declare(name, variable.kinds)
    elif isinstance(value, nodes.If | nodes.Loop) and not is_simple(value):
        lowering.declare(name, variable.kinds)
        lower(lowering, value, Destination("assign", name))
    elif type(value) is nodes.Block:
        leading(lowering, value)
        lowering.descent.into(define, lowering, variable, value.items[-1])
    else:
        is_shared = variable.is_captured and lowering.current.function is None
        lowering.bind(
            name, variable.kinds, expressions.value(lowering, value), is_shared
        )


def _loop(lowering: Lowering, node: nodes.Loop, destination: Destination) -> None:
    current = lowering.current
    exit_test = loops.exit_test(node, destination)
    counting = loops.counted_loop(node, *exit_test) if exit_test else None
    start: ast.expr | None = None
    for at, variable in enumerate(node.variables):
        initial = node.initial[at] if node.initial else nodes.Reference(variable)
        if counting and variable is counting.counter:
            first = expressions.value(lowering, initial)
            start = (first if first.is_stable else lowering.save(first)).expression
        elif not loops.is_same(initial, variable):
            define(lowering, variable, initial)
    loop = current.loops[node] = jumps.Loop()
    if exit_test is None:
        if destination.action != "return" and destination.leaving is None:
            destination = replace(destination, leaving=loop)
        body = _loop_body(lowering, loop, node.body, destination)
        lowering.emit(*loop.before, build.loop_forever(body), *loop.after)
    else:
        choice, repeating, ending = exit_test
        lowering.out.statements += lowering.comments.before(choice.span)
        if counting and start:
            current.counters.add(counting.counter)
            target = build.target(lowering.name(counting.counter))
            counts = _range(lowering, start, counting)
            lowering.emit(
                ast.For(
                    target,
                    counts,
                    _loop_body(lowering, loop, repeating, destination),
                    [],
                )
            )
        else:
            _while(lowering, loop, choice, repeating, destination)
        lower(lowering, ending, destination)
    del current.loops[node]


def _while(
    lowering: Lowering,
    loop: jumps.Loop,
    choice: nodes.If,
    repeating: Node,
    to: Destination,
) -> None:
    before, condition = lowering.out.capture(
        lambda: expressions.test(lowering, choice.test)
    )
    if (repeating is choice.consequent) == bool(before):
        condition = expressions.negated(condition, choice.test)
    body = _loop_body(lowering, loop, repeating, to)
    if before:
        stop = lowering.mark(ast.If(condition, [ast.Break()], []))
        lowering.emit(build.loop_forever([*before, stop, *body]))
    else:
        lowering.emit(ast.While(condition, body, []))


def _loop_body(
    lowering: Lowering, loop: jumps.Loop, node: Node, destination: Destination
) -> list[ast.stmt]:
    with lowering.current.jumps.inside(loop):
        body = suite(lowering, node, destination)
    _drop_last_continue(body)
    return build.suite(body)


def _drop_last_continue(body: list[ast.stmt]) -> None:
    suites, choices = [body], []
    for each in suites:
        last = build.last_statement(each)
        if type(last) is ast.Continue:
            each.remove(last)
        elif type(last) is ast.If:
            choices.append(last)
            suites += last.body, last.orelse
    for choice in choices:
        if not choice.body and choice.orelse:
            choice.test = build.negation(choice.test)
            choice.body, choice.orelse = choice.orelse, []
        build.suite(choice.body)
        if choice.orelse and all(map(is_comment, choice.orelse)):
            build.suite(choice.orelse)


def _range(lowering: Lowering, start: ast.expr, count: loops.CountedLoop) -> ast.expr:
    limit = count.limit
    stop = expressions.value(lowering, limit).expression
    is_from_zero = type(start) is ast.Constant and start.value == 0
    if count.sign == "=" and not (is_from_zero and k.within(limit.kinds, k.NATURAL)):
        return lowering.helper("values", "steps_until", start, stop)
    if count.sign in ("<=", ">"):
        if type(limit) is nodes.Constant and type(limit.value) is int:
            stop = build.constant(limit.value + 1)
        else:
            stop = ast.BinOp(stop, ast.Add(), ast.Constant(1))
    return build.call(build.name("range"), *[start, stop][is_from_zero:])


def _jump(lowering: Lowering, node: nodes.Jump) -> None:
    changes = {
        variable: argument
        for variable, argument in zip(node.loop.variables, node.arguments, strict=True)
        if variable not in lowering.current.counters
        if not loops.is_same(argument, variable)
    }
    order = loops.assignment_order(changes)
    for variable in order or ():
        value = expressions.value(lowering, changes[variable]).expression
        lowering.emit(update(variable, lowering.name(variable), value))
    if order is None:
        operands = expressions.values(lowering, changes.values())
        if not lowering.is_direct and loops.relies_on_narrowing(changes):
            operands = list(map(lowering.save, operands))
        targets = build.targets([build.target(lowering.name(each)) for each in changes])
        lowering.emit(
            build.assign(targets, build.tuple_of(o.expression for o in operands))
        )
    loop = lowering.current.loops[node.loop]
    lowering.emit(
        *lowering.current.jumps.to(jumps.Destination(loop, "continue", "again"))
    )
