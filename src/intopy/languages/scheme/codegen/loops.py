"""Loops and their jumps, as `for`, `while TEST` or `while True`."""

from __future__ import annotations

import ast
from dataclasses import replace
from typing import NamedTuple

from intopy.emit import build, jumps
from intopy.emit.comments import is_comment
from intopy.languages.scheme import kinds as k
from intopy.languages.scheme import nodes
from intopy.languages.scheme.codegen import expressions, statements
from intopy.languages.scheme.codegen.context import Destination, Lowering
from intopy.languages.scheme.nodes import Node, Variable


class _Count(NamedTuple):
    """A variable that steps by one, and how it is compared with its limit."""

    counter: Variable
    limit: Node
    sign: str


def lower_loop(lowering: Lowering, node: nodes.Loop, destination: Destination) -> None:
    frame = lowering.frame
    shape = _shape(node, destination)
    counting = _counting(node, *shape) if shape else None
    start: ast.expr | None = None
    for at, variable in enumerate(node.variables):
        initial = node.initial[at] if node.initial else nodes.Reference(variable)
        if counting and variable is counting.counter:
            first = expressions.value(lowering, initial)
            start = (first if first.is_stable else lowering.save(first)).expression
        elif not _is_same(initial, variable):
            statements.define(lowering, variable, initial)
    loop = frame.loops[node] = jumps.Loop()
    if shape is None:
        if destination.action != "return" and destination.leaving is None:
            destination = replace(destination, leaving=loop)
        body = _turn(lowering, loop, node.body, destination)
        lowering.emit(*loop.before, build.loop_forever(body), *loop.after)
    else:
        choice, again, ending = shape
        lowering.out.statements += lowering.remarks.before(choice.place)
        if counting and start:
            frame.counters.add(counting.counter)
            target = build.target(lowering.name(counting.counter))
            turns = _range(lowering, start, counting)
            lowering.emit(
                ast.For(target, turns, _turn(lowering, loop, again, destination), [])
            )
        else:
            _while(lowering, loop, choice, again, destination)
        statements.lower(lowering, ending, destination)
    del frame.loops[node]


def _while(
    lowering: Lowering, loop: jumps.Loop, choice: nodes.If, again: Node, to: Destination
) -> None:
    before, condition = lowering.out.capture(
        lambda: expressions.test(lowering, choice.test)
    )
    if (again is choice.consequent) == bool(before):
        condition = expressions.negated(condition, choice.test)
    body = _turn(lowering, loop, again, to)
    if before:
        stop = lowering.mark(ast.If(condition, [ast.Break()], []))
        lowering.emit(build.loop_forever([*before, stop, *body]))
    else:
        lowering.emit(ast.While(condition, body, []))


def _turn(
    lowering: Lowering, loop: jumps.Loop, node: Node, destination: Destination
) -> list[ast.stmt]:
    with lowering.frame.jumps.inside(loop):
        body = statements.suite(lowering, node, destination)
    _drop_last_continue(body)
    return build.suite(body)


def _drop_last_continue(body: list[ast.stmt]) -> None:
    suites, choices = [body], []
    for suite in suites:
        last = build.last_statement(suite)
        if type(last) is ast.Continue:
            suite.remove(last)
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


def _shape(loop: nodes.Loop, to: Destination) -> tuple[nodes.If, Node, Node] | None:
    """A first test that decides between another turn and the only way on."""
    choice = loop.body
    if type(choice) is not nodes.If:
        return None
    branches = choice.consequent, choice.alternative
    for again, ending in (branches, branches[::-1]):
        if any(type(e) is nodes.Jump and e.loop is loop for e in nodes.leaves(ending)):
            continue
        own = {loop, *(n for n in nodes.walk(again, False) if type(n) is nodes.Loop)}
        if all(
            leaf.loop in own if type(leaf) is nodes.Jump else to.action == "return"
            for leaf in nodes.leaves(again)
        ):
            return choice, again, ending
    return None


def _is_same(node: Node, variable: Variable) -> bool:
    return type(node) is nodes.Reference and node.variable is variable


def _counting(
    loop: nodes.Loop, choice: nodes.If, again: Node, ending: Node
) -> _Count | None:
    called = nodes.primitive_of(choice.test)
    if not called or len(nodes.children(choice.test)) != 3:
        return None
    _, subject, limit = nodes.children(choice.test)
    if type(subject) is not nodes.Reference or subject.variable not in loop.variables:
        return None
    counter, at = subject.variable, loop.variables.index(subject.variable)
    signs = ("<", "<=") if again is choice.consequent else (">=", ">", "=")
    if called.name not in signs or not k.within(counter.kinds | limit.kinds, k.INT):
        return None
    turns = [
        leaf.arguments
        for leaf in nodes.leaves(again)
        if type(leaf) is nodes.Jump and leaf.loop is loop
    ]
    changing = {
        variable
        for arguments in turns
        for variable, argument in zip(loop.variables, arguments, strict=True)
        if not _is_same(argument, variable)
    }
    is_regular = all(_is_successor(arguments[at], counter) for arguments in turns)
    if is_regular and _is_fixed(limit, changing) and not _mentions(ending, {counter}):
        return _Count(counter, limit, called.name)
    return None


def _is_successor(node: Node, counter: Variable) -> bool:
    match node:
        case nodes.Call(
            nodes.Builtin(called), [nodes.Reference(same), nodes.Constant(step)]
        ):
            return (
                called.name == "+"
                and same is counter
                and type(step) is int
                and step == 1
            )
    return False


def _is_fixed(node: Node, changing: set[Variable]) -> bool:
    if type(node) is nodes.Reference:
        return not node.variable.is_assigned and node.variable not in changing
    called = nodes.primitive_of(node)
    if called and called.name in ("vector-length", "string-length"):
        subject = nodes.children(node)[1]
        return type(subject) is nodes.Reference and _is_fixed(subject, changing)
    return type(node) is nodes.Constant


def _mentions(node: Node, variables: set[Variable]) -> bool:
    return any(
        type(n) is nodes.Reference and n.variable in variables for n in nodes.walk(node)
    )


def _range(lowering: Lowering, start: ast.expr, count: _Count) -> ast.expr:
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


def lower_jump(lowering: Lowering, node: nodes.Jump) -> None:
    changes = {
        variable: argument
        for variable, argument in zip(node.loop.variables, node.arguments, strict=True)
        if variable not in lowering.frame.counters
        if not _is_same(argument, variable)
    }
    order = _safe_order(changes)
    for variable in order or ():
        value = expressions.value(lowering, changes[variable]).expression
        lowering.emit(statements.update(variable, lowering.name(variable), value))
    if order is None:
        operands = expressions.values(lowering, changes.values())
        if not lowering.is_direct and _relies_on_tests(changes):
            operands = list(map(lowering.save, operands))
        targets = build.targets([build.target(lowering.name(each)) for each in changes])
        lowering.emit(
            build.assign(targets, build.tuple_of(o.expression for o in operands))
        )
    loop = lowering.frame.loops[node.loop]
    lowering.emit(
        *lowering.frame.jumps.to(jumps.Destination(loop, "continue", "again"))
    )


def _relies_on_tests(changes: dict[Variable, Node]) -> bool:
    """A type checker reads `a, b = x, y` as two steps, forgetting its tests of `a`."""
    return any(
        type(node) is nodes.Reference
        and node.variable in list(changes)[:at]
        and k.widened(node.kinds) != node.variable.kinds
        and not k.within(node.variable.kinds, k.INT)
        for at, argument in enumerate(changes.values())
        for node in nodes.walk(argument)
    )


def _safe_order(changes: dict[Variable, Node]) -> list[Variable] | None:
    """An order in which to assign one by one. Steps that nothing affects go last."""
    is_pure = all(
        (called := nodes.primitive_of(node))
        and not called.may_call(len(node.arguments))
        and called.result != k.VOID
        for argument in changes.values()
        for node in nodes.walk(argument)
        if type(node) is nodes.Call
    )
    order = sorted(changes, key=lambda each: _is_step(changes[each], each, is_pure))
    for at, variable in enumerate(order[:-1]):
        later = (changes[each] for each in order[at + 1 :])
        if variable.is_captured or any(_mentions(each, {variable}) for each in later):
            return None
    return order


def _is_step(node: Node, variable: Variable, is_pure: bool) -> bool:
    match node:
        case nodes.Call(nodes.Builtin(called), [nodes.Reference(same)]):
            return is_pure and called.name == "cdr" and same is variable
        case nodes.Call(
            nodes.Builtin(called), [nodes.Reference(same), nodes.Constant(int())]
        ):
            is_whole = k.within(node.kinds, k.INT) and k.within(variable.kinds, k.INT)
            return called.name in ("+", "-") and same is variable and is_whole
    return False
