"""Lua 5.1 keeps a function's constants in a table, where 0 and -0 are one key.

So each zero that is written in a function, or folded there, has the sign of the first.
"""

from __future__ import annotations

from math import copysign
from typing import Final

from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children

# A deeper expression counts as not constant.
_MAX_DEPTH: Final = 40


def share_zeros(main: nodes.Function, primitives: Primitives) -> None:
    functions = [main]
    while functions:
        first: float | None = None
        waiting: list[AnyNode] = [functions.pop().body]
        while waiting:
            node = waiting.pop()
            if type(node) is nodes.Function:
                functions.append(node)
            elif (value := _folded(primitives, node)) is None:
                waiting += reversed(_compiled_parts(primitives, node))
            elif value == 0:
                first = value if first is None else first
                if copysign(1, value) != copysign(1, first):
                    _give_value(node, first)


def _compiled_parts(primitives: Primitives, node: AnyNode) -> list[AnyNode]:
    """In the order in which their constants are stored. A tested one is not."""
    parts = list(children(node))
    match node:
        case (
            nodes.Branch(condition=tested)
            | nodes.While(condition=tested)
            | nodes.Repeat(condition=tested)
            | nodes.Unary(operator="not", operand=tested)
            | nodes.Binary(operator="and", left=tested)
        ):
            if _folded(primitives, tested) is not None:
                parts.remove(tested)
        case nodes.Binary() if _is_arithmetic(primitives, node):
            # A number waits to see whether it can be folded with the other operand.
            if _folded(primitives, node.left) is not None:
                parts.reverse()
    return parts


def _is_arithmetic(primitives: Primitives, node: nodes.Binary) -> bool:
    operator = primitives.binary.get(node.operator)
    return operator is not None and operator.family == "arithmetic"


def _folded(primitives: Primitives, node: AnyNode, depth: int = 0) -> float | None:
    if type(node) is nodes.Number:
        return node.value
    if depth > _MAX_DEPTH:
        return None
    if type(node) is nodes.Parenthesized:
        return _folded(primitives, node.inner, depth + 1)
    if type(node) is nodes.Unary and node.operator == "-":
        operand = _folded(primitives, node.operand, depth + 1)
        return None if operand is None else -float(operand)
    if type(node) is not nodes.Binary or not _is_arithmetic(primitives, node):
        return None
    operator = primitives.binary[node.operator]
    right = _folded(primitives, node.right, depth + 1)
    left = None if right is None else _folded(primitives, node.left, depth + 1)
    if left is None or (operator.divides and not right):
        return None
    result = operator.apply(left, right)
    return result if result == result else None


def _give_value(node: AnyNode, zero: float) -> None:
    """Makes an expression that folds to a zero give this one."""
    while type(node) is nodes.Parenthesized:
        node = node.inner
    if type(node) is nodes.Number:
        node.value = zero
    elif type(node) is nodes.Unary:
        node.operand = nodes.Number(node.start, node.end, node.line, -float(zero))
    elif type(node) is nodes.Binary:
        node.operator = "*"
        node.left = nodes.Number(node.start, node.end, node.line, zero)
        node.right = nodes.Number(node.end, node.end, node.line, 1)
