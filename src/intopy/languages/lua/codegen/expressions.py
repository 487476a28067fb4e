"""Expressions: the dispatcher, names and literals."""

from __future__ import annotations

import ast
from typing import Final, TypeAlias, assert_never

from intopy.emit import build
from intopy.languages.lua.codegen import (
    arithmetic,
    calls,
    constructors,
    functions,
    indexing,
    logic,
    strings,
    variables,
)
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.codegen.operands import NATIVE_BOOL, Operand
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import (
    ANY,
    FALSE,
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    TRUE,
    Type,
)

# CPython and black recurse over expressions, so deeper ones are cut into statements.
_MAX_NESTING: Final = 16
_SHARED: Final = (FUNCTION, INTEGER, FLOAT)

_Rarer: TypeAlias = (
    nodes.Table
    | nodes.Unary
    | nodes.Nil
    | nodes.Boolean
    | nodes.Function
    | nodes.Parenthesized
    | nodes.Vararg
)


def value(lowering: Lowering, expression: nodes.Expression, hint: str = "") -> Operand:
    """The first value of an expression. `hint` names any function that it defines."""
    if type(expression) is nodes.Name:
        operand = _name(lowering, expression)
    elif type(expression) is nodes.String:
        operand = strings.literal(lowering, expression.value)
    elif type(expression) is nodes.Number:
        operand = _numeral(lowering, expression)
    else:
        lowering.nesting += 1
        descent = lowering.descent
        if type(expression) is nodes.Call or type(expression) is nodes.MethodCall:
            operand = descent.visit(calls.first_result, lowering, expression)
        elif type(expression) is nodes.Index:
            operand = descent.visit(_index, lowering, expression)
        elif type(expression) is nodes.Binary:
            operand = descent.visit(_binary, lowering, expression)
        else:
            operand = descent.into(_rarer, lowering, expression, hint)
        operand = unnest(lowering, operand)
        if operand.type is ANY:
            operand.type = lowering.facts.type_of(expression)
    if lowering.hints is not None:
        leave_hints(lowering, expression, operand)
    return operand


def unnest(lowering: Lowering, operand: Operand) -> Operand:
    """Ends a level of nesting."""
    is_due = lowering.nesting % _MAX_NESTING == 0
    # No operand may wait unseen on Python's stack while Lua code runs.
    is_due |= lowering.counts_memory and not operand.is_pure
    if is_due and not operand.is_stable:
        operand = lowering.save(operand)
    lowering.nesting -= 1
    return operand


def leave_hints(
    lowering: Lowering, expression: nodes.Expression, operand: Operand
) -> None:
    hints, facts = lowering.hints, lowering.facts
    assert hints is not None
    if operand.type is not ANY and operand.static != NATIVE_BOOL:
        hints.types[operand.node] = operand.type
    if expression in facts.likely_library:
        hints.likely_library[operand.node] = facts.likely_library[expression].name


def values(lowering: Lowering, *expressions: nodes.Expression) -> list[Operand]:
    return lowering.out.extend([], expressions, lambda item: value(lowering, item))


def operator_pair(
    lowering: Lowering, left: nodes.Expression, right: nodes.Expression
) -> tuple[Operand, Operand]:
    first = value(lowering, left)
    return follow(lowering, first, variables.is_read_late(lowering, left), right)


def follow(
    lowering: Lowering, first: Operand, is_read_late: bool, right: nodes.Expression
) -> tuple[Operand, Operand]:
    """The two operands of one of Lua's instructions."""
    if first.is_stable:
        return first, value(lowering, right)
    if is_read_late:
        second = value(lowering, right)
        return first, second if second.is_pure else lowering.save(second)
    first, second = lowering.out.extend([first], [right], lambda e: value(lowering, e))
    return first, second


def nil() -> Operand:
    return Operand(ast.Constant(None), Type(NIL), NIL, True, True)


def number(literal: int | float) -> Operand:
    if isinstance(literal, int):
        proven = Type(INTEGER, literal, literal)
        return Operand(build.constant(literal), proven, INTEGER, True, True)
    return Operand(build.constant(literal), Type(FLOAT), FLOAT, True, True)


def _numeral(lowering: Lowering, literal: nodes.Number) -> Operand:
    operand = number(literal.value)
    if type(operand.node) is ast.Constant and lowering.source.text.startswith(
        ("0x", "0X"), literal.start
    ):
        operand.node.kind = build.HEXADECIMAL
    return operand


def _index(lowering: Lowering, expression: nodes.Index) -> Operand:
    if _is_library_member(lowering, expression):
        return _library_member(lowering, expression)
    return indexing.read(lowering, expression)


def _rarer(lowering: Lowering, expression: _Rarer, hint: str) -> Operand:
    if type(expression) is nodes.Table:
        return constructors.construct(lowering, expression, hint)
    if type(expression) is nodes.Unary:
        if expression.operator == "not":
            return logic.negate(lowering, expression)
        return arithmetic.unary(lowering, expression)
    if type(expression) is nodes.Nil:
        return nil()
    if type(expression) is nodes.Boolean:
        proven = Type(TRUE if expression.value else FALSE)
        return Operand(ast.Constant(expression.value), proven, NATIVE_BOOL, True, True)
    if type(expression) is nodes.Function:
        return functions.closure(lowering, expression, hint or "function")
    if type(expression) is nodes.Parenthesized:
        return value(lowering, expression.inner, hint)
    if type(expression) is nodes.Vararg:
        return calls.first_of(lowering, calls.varargs(lowering))
    assert_never(expression)


def _binary(lowering: Lowering, expression: nodes.Binary) -> Operand:
    operator = expression.operator
    match operator:
        case "==" | "~=" | "<" | "<=" | ">" | ">=":
            return logic.compare(lowering, expression, operator)
        case "and" | "or":
            return logic.choose(lowering, expression)
        case "..":
            return strings.concatenate(lowering, expression)
        case "+" | "-" | "*" | "/" | "//" | "%" | "^" | "&" | "|" | "~" | "<<" | ">>":
            return arithmetic.binary(lowering, expression)
        case _:
            assert_never(operator)


def _name(lowering: Lowering, name: nodes.Name) -> Operand:
    variable = lowering.scopes.locals.get(name)
    if variable is None:
        if _is_library_member(lowering, name):
            return _library_member(lowering, name)
        return indexing.read_global(lowering, name)
    facts = lowering.facts
    operand = variables.read(lowering, variable, facts.expressions.get(name, ANY))
    if name in facts.library and lowering.hints is not None:
        lowering.hints.library[operand.node] = facts.library[name].name
    return operand


def _is_library_member(lowering: Lowering, expression: nodes.Expression) -> bool:
    """Only functions and numbers are the same in every state."""
    facts = lowering.facts
    return expression in facts.library and facts.type_of(expression).kinds in _SHARED


def _library_member(
    lowering: Lowering, expression: nodes.Name | nodes.Index
) -> Operand:
    proven = lowering.facts.type_of(expression)
    node = lowering.library(lowering.facts.library[expression].name)
    return Operand(node, proven, proven.kinds, True, True)
