"""What Lua folds away, which shows in its messages and its order of reads."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.scopes.constants import Constants
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.syntax import nodes

_ARITHMETIC: Final = ("+", "-", "*", "/", "//", "%", "^", "&", "|", "~", "<<", ">>")
# Real programs stay well within this, and long chains must not cost their square.
_DEPTH: Final = 8


def reduced(
    scopes: Scopes, expression: nodes.Expression, depth: int = _DEPTH
) -> nodes.Expression:
    """Sees through brackets, folded constants, `true and x` and `false or x`."""
    while True:
        if type(expression) is nodes.Parenthesized:
            expression = expression.inner
        elif type(expression) is nodes.Name:
            variable = scopes.locals.get(expression)
            if not (variable and variable.is_folded and variable.initializer):
                return expression
            expression = variable.initializer
        elif (
            type(expression) is nodes.Binary
            and expression.operator in ("and", "or")
            and _truth(scopes, expression.left, depth) is (expression.operator == "and")
        ):
            expression = expression.right
        else:
            return expression


def named(
    scopes: Scopes, constants: Constants, expression: nodes.Expression
) -> nodes.Expression:
    """Also sees through `f() and nil or x`, whose value can only be that of `x`."""
    while True:
        expression = reduced(scopes, expression)
        if type(expression) is nodes.Name:
            # A `<const>` whose value comes to a literal in this way is folded too.
            variable = scopes.locals.get(expression)
            if variable and variable.may_be_folded and variable.initializer:
                value = named(scopes, constants, variable.initializer)
                if constants.of(value):
                    return value
        elif type(expression) is nodes.Binary and expression.operator in ("and", "or"):
            operator, left = expression.operator, reduced(scopes, expression.left)
            if (
                type(left) is nodes.Binary
                and {left.operator, operator} == {"and", "or"}
                and _truth(scopes, left.right, _DEPTH) is (operator == "and")
            ):
                expression = expression.right
                continue
        return expression


def jumped_to(scopes: Scopes, expression: nodes.Expression) -> nodes.Expression:
    """The operand of `and` and `or` that is reached by taking every jump on the way."""
    found = _landing(scopes, expression, _DEPTH)
    return expression if isinstance(found, bool) else found


def _landing(
    scopes: Scopes, expression: nodes.Expression, depth: int
) -> nodes.Expression | bool:
    """An operand, or else the truth with which a jump leaves the expression."""
    expression = reduced(scopes, expression)
    if not (depth and type(expression) is nodes.Binary and _is_choice(expression)):
        return expression
    deciding = expression.operator == "or"
    if _landing(scopes, expression.left, depth - 1) is not (not deciding):
        return deciding
    return _landing(scopes, expression.right, depth - 1)


def last_operand(scopes: Scopes, expression: nodes.Expression) -> nodes.Expression:
    """That of `and` and `or`, unless a comparison's result is loaded after it."""
    last = reduced(scopes, expression)
    while type(last) is nodes.Binary and _is_choice(last):
        if _may_give_verdict(scopes, last.left, last.operator == "or", _DEPTH):
            return expression
        last = reduced(scopes, last.right)
    return last


def _may_give_verdict(
    scopes: Scopes, expression: nodes.Expression, truth: bool, depth: int
) -> bool:
    expression = reduced(scopes, expression)
    if type(expression) is not nodes.Binary:
        return type(expression) is nodes.Unary and expression.operator == "not"
    if not (depth and _is_choice(expression)):
        return expression.operator in ("==", "~=", "<", "<=", ">", ">=")
    sides = (expression.right, expression.left)[
        : 1 + (truth == (expression.operator == "or"))
    ]
    return any(_may_give_verdict(scopes, it, truth, depth - 1) for it in sides)


def _is_choice(expression: nodes.Binary) -> bool:
    return expression.operator in ("and", "or")


def _truth(scopes: Scopes, expression: nodes.Expression, depth: int) -> bool | None:
    """Whether a constant is true; nothing for any other expression."""
    if not depth:
        return None
    match expression := reduced(scopes, expression, depth - 1):
        case nodes.Nil():
            return False
        case nodes.Boolean():
            return expression.value
        case nodes.String():
            return True
        case nodes.Unary(operator="not"):
            truth = _truth(scopes, expression.operand, depth - 1)
            return None if truth is None else not truth
    return _is_constant_number(scopes, expression, depth) or None


def _is_constant_number(
    scopes: Scopes, expression: nodes.Expression, depth: int = _DEPTH
) -> bool:
    """Lua folds a few fewer, such as `1 / 0`."""
    if not depth:
        return False
    match expression := reduced(scopes, expression, depth - 1):
        case nodes.Unary(operator="-" | "~"):
            return _is_constant_number(scopes, expression.operand, depth - 1)
        case nodes.Binary() if expression.operator in _ARITHMETIC:
            operands = expression.left, expression.right
            return all(
                _is_constant_number(scopes, operand, depth - 1) for operand in operands
            )
    return type(expression) is nodes.Number
