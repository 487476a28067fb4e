"""The values that Lua computes while it compiles."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.primitives.operators import Operator
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.syntax import nodes
from intopy.runtime.lua.core.values import Value, boolean, truthy

# A deeper expression counts as not constant, which only a message could show.
_MAX_DEPTH: Final = 40


class Constants:
    """A value comes in a tuple of one, and None means that there is none."""

    def __init__(self, scopes: Scopes, primitives: Primitives) -> None:
        self._primitives = primitives
        self.scopes = scopes

    def of(self, node: nodes.Expression, depth: int = 0) -> tuple[Value] | None:
        match node:
            case nodes.Number() | nodes.String():
                return (node.value,)
            case nodes.Boolean():
                return (boolean(node.value),)
            case nodes.Nil():
                return (None,)
            case nodes.Name():
                return self.scopes.folded.get(self.scopes.locals.get(node))
            case nodes.Parenthesized() if depth < _MAX_DEPTH:
                return self.of(node.inner, depth + 1)
            case nodes.Unary() if depth < _MAX_DEPTH:
                operand = self.of(node.operand, depth + 1)
                return operand and self._unary(node.operator, operand[0])
            case nodes.Binary() if depth < _MAX_DEPTH:
                left = self.of(node.left, depth + 1)
                right = left and self.of(node.right, depth + 1)
                return left and right and self._binary(node.operator, left[0], right[0])
        return None

    def _unary(self, operator: str, operand: Value) -> tuple[Value] | None:
        if operator == "not":
            return (boolean(not truthy(operand)),)
        return self._fold(self._primitives.unary[operator], operand)

    def _binary(self, operator: str, left: Value, right: Value) -> tuple[Value] | None:
        if operator in ("and", "or"):
            return (right,) if truthy(left) == (operator == "and") else None
        return self._fold(self._primitives.binary[operator], left, right)

    def _fold(self, operator: Operator, *operands: Value) -> tuple[Value] | None:
        result = operator.fold(*operands, version=self._primitives.version)
        return None if result is None else (result,)
