"""Narrows variables by what a test, or an operation that did not fail, says of them.

No variable that a path follows can change within an expression, so this may come after
the whole expression has been walked.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Final

from intopy.languages.lua.analysis.state import Analysis
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types import operations
from intopy.languages.lua.types.constraint_graph import ANY_CELL, TypeCell
from intopy.languages.lua.types.lattice import FALSY, INTEGER, Type

# Each link of an `and` chain looks back this far, which keeps a long chain linear.
_MAX_DEPTH: Final = 12


def _followed(analysis: Analysis, expression: nodes.Expression) -> Variable | None:
    if type(expression) is nodes.Name:
        variable = analysis.scopes.locals.get(expression)
        if variable is not None and analysis.follows(variable):
            return variable
    return None


def require(analysis: Analysis, expression: nodes.Expression, kinds: int) -> None:
    variable = _followed(analysis, expression)
    if variable is not None:
        paths = analysis.paths
        paths.set(variable, analysis.graph.only(paths.current[variable], kinds))


def narrow(
    analysis: Analysis,
    expression: nodes.Expression,
    rule: Callable[[Type, Type], Type],
    other: TypeCell,
) -> None:
    variable = _followed(analysis, expression)
    if variable is not None and other is not ANY_CELL:
        paths = analysis.paths
        cell = analysis.graph.narrow(rule, paths.current[variable], other)
        paths.set(variable, cell)


def assume(
    analysis: Analysis, condition: nodes.Expression, truth: bool, depth: int = 0
) -> None:
    if depth > _MAX_DEPTH:
        return
    if type(condition) is nodes.Name:
        require(analysis, condition, operations.TRUTHY if truth else FALSY)
    elif type(condition) is nodes.Binary:
        operator, left, right = condition.operator, condition.left, condition.right
        operators = analysis.primitives.binary
        if operator in ("==", "~="):
            is_equal = truth == (operator == "==")
            _assume_equality(analysis, left, right, is_equal)
            _assume_equality(analysis, right, left, is_equal)
        elif operator == ("and" if truth else "or"):
            assume(analysis, left, truth, depth + 1)
            assume(analysis, right, truth, depth + 1)
        elif (order := operators.get(operator)) and order.family == "order":
            order = order if truth else operators[order.negated]
            _assume_order(analysis, left, order.symbol, right)
            _assume_order(analysis, right, order.mirrored, left)
    elif type(condition) is nodes.Unary:
        if condition.operator == "not":
            assume(analysis, condition.operand, not truth, depth + 1)
    elif type(condition) is nodes.Parenthesized:
        assume(analysis, condition.inner, truth, depth + 1)


def _assume_equality(
    analysis: Analysis, side: nodes.Expression, other: nodes.Expression, is_equal: bool
) -> None:
    if type(side) is nodes.Name:
        if is_equal:
            narrow(analysis, side, operations.if_equal, analysis.cell_of(other))
        elif isinstance(other, nodes.Nil | nodes.Boolean) or _has_range(analysis, side):
            narrow(analysis, side, operations.if_unequal, analysis.cell_of(other))
    elif type(side) is nodes.Call and type(other) is nodes.String:
        function = analysis.library.get(side.callee)
        kinds = function.kind_names.get(other.value) if function else None
        if kinds is not None and side.arguments:
            require(analysis, side.arguments[0], kinds if is_equal else ~kinds)


def _has_range(analysis: Analysis, expression: nodes.Expression) -> bool:
    cell = analysis.cell_of(expression)
    return cell is not ANY_CELL and bool(cell.possible_kinds & INTEGER)


def _assume_order(
    analysis: Analysis, side: nodes.Expression, order: str, other: nodes.Expression
) -> None:
    if _has_range(analysis, side):
        rule = partial(
            operations.if_ordered, order, is_whole_program=analysis.is_whole_program
        )
        narrow(analysis, side, rule, analysis.cell_of(other))
