"""Expressions: the dispatcher, names and literals."""

from __future__ import annotations

from typing import Final, TypeAlias, assert_never

from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.lowering import value_lists
from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.lowering.expressions import (
    calls,
    constructors,
    functions,
    indexing,
    logic,
    operators,
)
from intopy.languages.lua.lowering.operands import is_read_late
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY, FLOAT, FUNCTION, INTEGER

# Of the library's members, only these kinds are the same in every runtime.
_SHARED: Final = (FUNCTION, INTEGER, FLOAT)

_Rarer: TypeAlias = (
    nodes.Table
    | nodes.Unary
    | nodes.Nil
    | nodes.Boolean
    | nodes.Function
    | nodes.Parenthesized
    | nodes.Vararg
    | nodes.Intrinsic
)


def lower(
    lowering: Lowering, expression: nodes.Expression, hint: str = ""
) -> ir.Expression:
    value: ir.Expression
    if type(expression) is nodes.Name:
        value = _name(lowering, expression)
        if lowering.keeps_spans:
            value.span = lowering.span(expression)
        return value
    if type(expression) is nodes.String:
        return building.string(expression.value)
    if type(expression) is nodes.Number:
        value = building.number(expression.value)
        text = lowering.source.text
        value.is_hexadecimal = text.startswith(("0x", "0X"), expression.start)
        return value
    lowering.nesting += 1
    descent = lowering.descent
    if type(expression) is nodes.Call or type(expression) is nodes.MethodCall:
        call = descent.visit(calls.lower, lowering, expression)
        value = value_lists.first_of(value_lists.results_of(call))
    elif type(expression) is nodes.Index:
        value = descent.visit(_index, lowering, expression)
    elif type(expression) is nodes.Binary:
        value = descent.visit(_binary, lowering, expression)
    else:
        value = descent.into(_rarer, lowering, expression, hint)
    # A temporary's type must also cover what it holds on the way to this value.
    if value.type is ANY and type(value) is not ir.Temporary:
        value.type = lowering.facts.type_of(expression)
    if lowering.keeps_spans and value.span is None:
        value.span = lowering.span(expression)
    if value.effect == ir.PURE and is_read_late(lowering, expression):
        # Saving a variable in brackets would read it too early.
        lowering.nesting -= 1
        return value
    return lowering.unnest(value)


def _name(lowering: Lowering, name: nodes.Name) -> ir.Expression:
    variable = lowering.scopes.locals.get(name)
    if variable is not None:
        return lowering.read(variable, lowering.facts.expressions.get(name, ANY))
    return _library_member(lowering, name) or indexing.read(lowering, name)


def _index(lowering: Lowering, expression: nodes.Index) -> ir.Expression:
    return _library_member(lowering, expression) or indexing.read(lowering, expression)


def _library_member(
    lowering: Lowering, expression: nodes.Name | nodes.Index
) -> ir.Library | None:
    member = lowering.facts.library.get(expression)
    if member is None:
        return None
    proven = lowering.facts.type_of(expression)
    return ir.Library(proven, ir.STABLE, member) if proven.kinds in _SHARED else None


def _binary(lowering: Lowering, expression: nodes.Binary) -> ir.Expression:
    if expression.operator in ("and", "or"):
        return logic.choose(lowering, expression)
    return operators.binary(lowering, expression)


def _rarer(lowering: Lowering, expression: _Rarer, hint: str) -> ir.Expression:
    if type(expression) is nodes.Table:
        return constructors.construct(lowering, expression, hint)
    if type(expression) is nodes.Unary:
        if expression.operator == "not":
            return building.negation(logic.condition(lowering, expression.operand))
        return operators.unary(lowering, expression)
    if type(expression) is nodes.Nil:
        return building.nil()
    if type(expression) is nodes.Boolean:
        return building.boolean(expression.value)
    if type(expression) is nodes.Function:
        return functions.closure(lowering, expression, hint or "function")
    if type(expression) is nodes.Parenthesized:
        return lower(lowering, expression.inner, hint)
    if type(expression) is nodes.Vararg:
        return value_lists.first_of(value_lists.varargs())
    if type(expression) is nodes.Intrinsic:
        member = Member(expression.name, home="intopy.runtime.lua.intrinsics")
        return ir.Library(building.A_FUNCTION, ir.STABLE, member)
    assert_never(expression)
