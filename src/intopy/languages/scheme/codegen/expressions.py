"""Nodes as Python expressions, after any statements that they need."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from typing import Final, assert_never

from intopy.emit import build
from intopy.languages.scheme import kinds as k
from intopy.languages.scheme import nodes
from intopy.languages.scheme.analysis.inference import is_plain_test, is_simple
from intopy.languages.scheme.codegen import (
    arithmetic,
    constants,
    functions,
    guards,
    statements,
    strings,
    structures,
)
from intopy.languages.scheme.codegen.context import Destination, Lowering, Operand
from intopy.languages.scheme.nodes import Node
from intopy.languages.scheme.primitives import Primitive

# An expression is cut at this depth, well within what Python's parser allows.
_DEEPEST: Final = 40


def value(lowering: Lowering, node: Node) -> Operand:
    outer = lowering.span
    lowering.span = node.span or outer
    lowering.nesting += 1
    expression = lowering.descent.into(_expression, lowering, node)
    lowering.nesting -= 1
    if type(node) is nodes.Reference:
        is_stable = not node.variable.is_assigned
    else:
        is_stable = type(node) is nodes.Constant or isinstance(
            expression, ast.Constant | ast.Lambda
        )
        # Here a name is a temporary, or a variable that an operand passed through.
        is_stable |= type(expression) is ast.Name and not any(
            map(structures.is_changeable, nodes.children(node))
        )
    operand = Operand(expression, node.kinds, is_stable)
    if not is_stable:
        lowering.mark(expression)
        if lowering.nesting % _DEEPEST == _DEEPEST - 1:
            operand = lowering.save(operand)
    lowering.span = outer
    return operand


def values(lowering: Lowering, items: Iterable[Node]) -> list[Operand]:
    return lowering.out.extend([], items, lambda item: value(lowering, item))


def _expression(lowering: Lowering, node: Node) -> ast.expr:
    match node:
        case nodes.Reference():
            return build.name(lowering.name(node.variable))
        case nodes.Constant():
            return constants.literal(lowering, node)
        case nodes.Call():
            expression = call(lowering, node)
            if node.kinds != k.VOID or isinstance(expression, ast.Constant):
                return expression
            # mypy rejects any use of the result of a function that returns None.
            lowering.emit(ast.Expr(lowering.mark(expression)))
            return ast.Constant(None)
        case nodes.Builtin():
            return _builtin(lowering, node.primitive)
        case nodes.Lambda():
            return functions.anonymous(lowering, node, statements.suite)
        case nodes.Operation():
            return structures.operation(
                lowering, node, values(lowering, node.arguments)
            )
        case nodes.If():
            return (
                _choice(lowering, node)
                if is_simple(node)
                else _through_temporary(lowering, node)
            )
        case nodes.Or():
            return (
                _either(lowering, node)
                if is_simple(node)
                else _through_temporary(lowering, node)
            )
        case nodes.Block():
            statements.leading(lowering, node)
            last = value(lowering, node.items[-1])
            is_name = type(last.expression) is ast.Name
            return (
                lowering.save(last) if is_name and not last.is_stable else last
            ).expression
        case nodes.Loop() | nodes.Jump():
            return _through_temporary(lowering, node)
        case nodes.Assign() | nodes.Define() | nodes.DefineRecord():
            statements.effect(lowering, node)
            return ast.Constant(None)
        case _:
            assert_never(node)


def _builtin(lowering: Lowering, primitive: Primitive) -> ast.expr:
    return lowering.module.imports.use(primitive.module, primitive.attribute)


def _through_temporary(lowering: Lowering, node: Node) -> ast.expr:
    name = lowering.current.names.fresh("result")
    lowering.declare(name, node.kinds)
    statements.lower(lowering, node, Destination("assign", name))
    return build.name(name)


def _select(
    lowering: Lowering,
    kinds: k.Kinds,
    condition: ast.expr,
    *branches: Callable[[], ast.expr],
) -> ast.expr:
    lowered = [lowering.out.capture(branch) for branch in branches]
    if not any(before for before, _ in lowered):
        return ast.IfExp(condition, lowered[0][1], lowered[1][1])
    name = lowering.current.names.fresh("result")
    lowering.declare(name, kinds)
    suites = [
        [*before, lowering.mark(build.assign(name, last))] for before, last in lowered
    ]
    lowering.emit(ast.If(condition, suites[0], suites[1]))
    return build.name(name)


def _joined(choice: ast.expr) -> ast.expr:
    """`b if a else False` as `a and b`, and `True if a else b` as `a or b`."""
    match choice:
        case ast.IfExp(condition, body, ast.Constant(False)):
            return guards.all_of([condition, body])
        case ast.IfExp(condition, ast.Constant(True), other):
            return guards.any_of([condition, other])
    return choice


def _choice(lowering: Lowering, node: nodes.If) -> ast.expr:
    return _joined(
        _select(
            lowering,
            node.kinds,
            test(lowering, node.test),
            lambda: value(lowering, node.consequent).expression,
            lambda: value(lowering, node.alternative).expression,
        )
    )


def first_of(lowering: Lowering, node: nodes.Or) -> tuple[ast.expr, ast.expr]:
    """The test of an `or`'s first operand, and its value if that holds."""
    if k.within(node.first.kinds, k.BOOL) and node.first.kinds != k.FALSE:
        return test(lowering, node.first), ast.Constant(True)
    operand = value(lowering, node.first)
    if lowering.hides_type(operand.expression):
        operand = lowering.save(operand)
    first, again = lowering.twice(operand.expression)
    return _truth(lowering, node.first, first), again


def _either(lowering: Lowering, node: nodes.Or) -> ast.expr:
    condition, first = first_of(lowering, node)
    return _joined(
        _select(
            lowering,
            node.kinds,
            condition,
            lambda: first,
            lambda: value(lowering, node.second).expression,
        )
    )


def test(lowering: Lowering, node: Node) -> ast.expr:
    """A `bool` that says whether the node is true."""
    if not is_plain_test(node):
        # Count the test as nested, so that `cons` is not inlined as statements.
        outer, lowering.nesting = lowering.nesting, lowering.nesting or 1
        tested = value(lowering, node).expression
        lowering.nesting = outer
        return _truth(lowering, node, tested)
    if type(node) is nodes.Call:
        inner = lowering.descent.into(test, lowering, node.arguments[0])
        return negated(inner, node.arguments[0])
    first, second = nodes.children(node)[:2]
    condition = lowering.descent.into(test, lowering, first)
    branches: list[Callable[[], ast.expr]] = [
        lambda: lowering.descent.into(test, lowering, second),
        lambda: ast.Constant(type(node) is nodes.Or),
    ]
    if type(node) is nodes.Or:
        branches.reverse()
    return _joined(_select(lowering, k.BOOL, condition, *branches))


_REVERSED: Final[dict[type[ast.cmpop], ast.cmpop]] = {
    ast.Lt: ast.GtE(),
    ast.GtE: ast.Lt(),
    ast.Gt: ast.LtE(),
    ast.LtE: ast.Gt(),
}


def negated(condition: ast.expr, node: Node) -> ast.expr:
    """Integers have no NaN, so their comparisons can be inverted."""
    if type(condition) is ast.Compare and len(condition.ops) == 1:
        opposite = _REVERSED.get(type(condition.ops[0]))
        if (
            opposite is not None
            and type(node) is nodes.Call
            and all(k.within(each.kinds, k.INT) for each in node.arguments)
        ):
            condition.ops = [opposite]
            return condition
    return build.negation(condition)


def _truth(lowering: Lowering, node: Node, expression: ast.expr) -> ast.expr:
    if k.within(node.kinds, k.BOOL):
        return expression
    if type(node) is nodes.Constant:
        return ast.Constant(True)
    is_narrowable = k.splits(node.kinds, k.FALSE) and not structures.is_changeable(node)
    if lowering.is_direct or is_narrowable:
        return build.compare(expression, ast.IsNot(), ast.Constant(False))
    return lowering.helper("equality", "is_true", expression)


def call(lowering: Lowering, node: nodes.Call) -> ast.expr:
    if primitive := nodes.primitive_of(node):
        return _primitive_call(lowering, primitive, node)
    callee, *operands = values(lowering, nodes.children(node))
    function, arguments = callee.expression, [each.expression for each in operands]
    if node.needs_trampoline:
        if not lowering.is_direct:
            return lowering.helper("calls", "tail_call", function, *arguments)
        first, again = lowering.twice(function)
        allowed = lowering.runtime("calls", "direct_tail_callees")
        may_call = guards.has_type(first, build.call(build.name("next"), allowed))
        function = ast.IfExp(
            may_call, again, lowering.helper("calls", "tail_callee", again)
        )
    elif not lowering.is_direct and not nodes.function_of(node):
        held = node.callee.variable if type(node.callee) is nodes.Reference else None
        if not held or held.function or held.is_class or held.kinds != k.PROCEDURE:
            function = lowering.helper("values", "as_procedure", function)
    return build.call(function, *arguments)


def _primitive_call(
    lowering: Lowering, called: Primitive, node: nodes.Call
) -> ast.expr:
    name, arguments = called.name, node.arguments
    if name == "not":
        return test(lowering, node)
    operands = values(lowering, strings.with_bare_text(name, arguments))
    if structures.store(lowering, name, operands):
        return ast.Constant(None)
    return (
        arithmetic.native(lowering, name, operands)
        or strings.native(lowering, name, operands)
        or structures.native(lowering, name, node, operands)
        or build.call(_builtin(lowering, called), *(e.expression for e in operands))
    )
