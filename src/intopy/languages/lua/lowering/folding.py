"""What Lua folds away, which shows in its messages and its order of reads."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.scopes.constants import Constants
from intopy.languages.lua.syntax import nodes

# Real programs stay well within this, and long chains must not cost their square.
_DEPTH: Final = 8


def reduced(
    constants: Constants, expression: nodes.Expression, depth: int = _DEPTH
) -> nodes.Expression:
    """Sees through brackets, folded constants, `true and x` and `false or x`."""
    while True:
        if type(expression) is nodes.Parenthesized:
            expression = expression.inner
        elif type(expression) is nodes.Name:
            variable = constants.scopes.locals.get(expression)
            if not (variable and variable.is_folded and variable.initializer):
                return expression
            expression = variable.initializer
        elif (
            type(expression) is nodes.Binary
            and expression.operator in ("and", "or")
            and _truth(constants, expression.left, depth)
            is (expression.operator == "and")
        ):
            expression = expression.right
        else:
            return expression


def named(constants: Constants, expression: nodes.Expression) -> nodes.Expression:
    """Also sees through `f() and nil or x`, whose value can only be that of `x`."""
    while True:
        expression = reduced(constants, expression)
        if type(expression) is nodes.Name:
            # A `<const>` whose value comes to a literal in this way is folded too.
            variable = constants.scopes.locals.get(expression)
            if variable and variable.may_be_folded and variable.initializer:
                value = named(constants, variable.initializer)
                if constants.of(value):
                    return value
        elif type(expression) is nodes.Binary and expression.operator in ("and", "or"):
            operator, left = expression.operator, reduced(constants, expression.left)
            if (
                type(left) is nodes.Binary
                and {left.operator, operator} == {"and", "or"}
                and _truth(constants, left.right, _DEPTH) is (operator == "and")
            ):
                expression = expression.right
                continue
        return expression


def jumped_to(constants: Constants, expression: nodes.Expression) -> nodes.Expression:
    """The operand of `and` and `or` that is reached by taking every jump on the way."""
    found = _landing(constants, expression, _DEPTH)
    return expression if isinstance(found, bool) else found


def _landing(
    constants: Constants, expression: nodes.Expression, depth: int
) -> nodes.Expression | bool:
    """An operand, or else the truth with which a jump leaves the expression."""
    expression = reduced(constants, expression)
    if not (depth and type(expression) is nodes.Binary and _is_choice(expression)):
        return expression
    deciding = expression.operator == "or"
    if _landing(constants, expression.left, depth - 1) is not (not deciding):
        return deciding
    return _landing(constants, expression.right, depth - 1)


def last_operand(
    constants: Constants, expression: nodes.Expression
) -> nodes.Expression:
    """That of `and` and `or`, unless a comparison's result is loaded after it."""
    last = reduced(constants, expression)
    while type(last) is nodes.Binary and _is_choice(last):
        if _may_give_verdict(constants, last.left, last.operator == "or", _DEPTH):
            return expression
        last = reduced(constants, last.right)
    return last


def _may_give_verdict(
    constants: Constants, expression: nodes.Expression, truth: bool, depth: int
) -> bool:
    expression = reduced(constants, expression)
    if type(expression) is not nodes.Binary:
        return type(expression) is nodes.Unary and expression.operator == "not"
    if not (depth and _is_choice(expression)):
        return expression.operator in ("==", "~=", "<", "<=", ">", ">=")
    sides = (expression.right, expression.left)[
        : 1 + (truth == (expression.operator == "or"))
    ]
    return any(_may_give_verdict(constants, it, truth, depth - 1) for it in sides)


def _is_choice(expression: nodes.Binary) -> bool:
    return expression.operator in ("and", "or")


def _truth(
    constants: Constants, expression: nodes.Expression, depth: int
) -> bool | None:
    """Whether a constant is true; nothing for any other expression."""
    if not depth:
        return None
    match expression := reduced(constants, expression, depth - 1):
        case nodes.Nil():
            return False
        case nodes.Boolean():
            return expression.value
        case nodes.String():
            return True
        case nodes.Unary(operator="not"):
            truth = _truth(constants, expression.operand, depth - 1)
            return None if truth is None else not truth
        case nodes.Binary() if _is_choice(expression):
            return None
    return True if constants.of(expression) else None
