"""Bounds on a float, from the integers that it is made of."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Final, NamedTuple

from intopy.languages.lua.analysis.state import Analysis
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.constraint_graph import TypeCell
from intopy.languages.lua.types.lattice import INTEGER

_MAX_DEPTH: Final = 6


class _Estimate(NamedTuple):
    """Bounds on a number; both are infinite if it may be NaN."""

    low: float
    high: float


_UNBOUNDED: Final = _Estimate(-math.inf, math.inf)
_Estimator = Callable[[], _Estimate]


def estimator(
    analysis: Analysis, node: nodes.Expression, inputs: list[TypeCell], depth: int = 0
) -> _Estimator:
    """Gives a function of the types so far, and adds the cells it reads to `inputs`."""
    if type(node) is nodes.Number:
        constant = _Estimate(node.value, node.value)
        return lambda: constant
    if depth < _MAX_DEPTH:
        inner = partial(estimator, analysis, inputs=inputs, depth=depth + 1)
        if type(node) is nodes.Parenthesized:
            return inner(node.inner)
        if type(node) is nodes.Binary and node.operator in ("+", "-", "*", "/"):
            operator, left, right = node.operator, inner(node.left), inner(node.right)
            whole = _from_cell(analysis.cell_of(node), inputs)
            return lambda: _tighter(whole(), _combine(operator, left(), right()))
        if type(node) is nodes.Call:
            member = analysis.library.get(node.callee)
            name = member and member.name
            if name == "math.sqrt" and node.arguments:
                square = inner(node.arguments[0])
                return lambda: _root(square())
            if name == "math.random" and not node.arguments:
                return lambda: _Estimate(0, 1)
    return _from_cell(analysis.cell_of(node), inputs)


def _from_cell(cell: TypeCell, inputs: list[TypeCell]) -> _Estimator:
    inputs.append(cell)
    return lambda: (
        _Estimate(*cell.type[1:]) if cell.type.kinds == INTEGER else _UNBOUNDED
    )


def _tighter(exact: _Estimate, computed: _Estimate) -> _Estimate:
    return computed if exact is _UNBOUNDED else exact


def _root(square: _Estimate) -> _Estimate:
    return _Estimate(0, math.sqrt(square.high)) if square.low >= 0 else _UNBOUNDED


def _combine(operator: str, left: _Estimate, right: _Estimate) -> _Estimate:
    if not all(abs(bound) <= 2.0**64 for bound in (*left, *right)):
        return _UNBOUNDED
    pairs = [(float(first), float(second)) for first in left for second in right]
    if operator == "/":
        if right.low <= 0 <= right.high:
            return _UNBOUNDED
        corners = [first / second for first, second in pairs]
    elif operator == "*":
        corners = [first * second for first, second in pairs]
    else:
        sign = 1 if operator == "+" else -1
        corners = [first + sign * second for first, second in pairs]
    return _Estimate(min(corners), max(corners))
