"""Arithmetic, bitwise operators and `#`: native where the operands are proven."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.codegen import expressions, variables
from intopy.languages.lua.codegen.context import RUNTIME, Lowering
from intopy.languages.lua.codegen.folding import is_constant_number
from intopy.languages.lua.codegen.operands import Operand
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import (
    FLOAT,
    INTEGER,
    LENGTH,
    MAX_INTEGER,
    MIN_INTEGER,
    NUMBER,
    STRING,
    TABLE,
    Type,
)
from intopy.languages.lua.types.operations import cannot_overflow

HELPERS: Final = {
    "+": "add",
    "-": "subtract",
    "*": "multiply",
    "/": "divide",
    "//": "floor_divide",
    "%": "modulo",
    "^": "power",
    "&": "bit_and",
    "|": "bit_or",
    "~": "bit_xor",
    "<<": "shift_left",
    ">>": "shift_right",
}
NATIVE: Final[dict[str, ast.operator]] = {
    "+": ast.Add(),
    "-": ast.Sub(),
    "*": ast.Mult(),
    "/": ast.Div(),
    "//": ast.FloorDiv(),
    "%": ast.Mod(),
    "&": ast.BitAnd(),
    "|": ast.BitOr(),
    "~": ast.BitXor(),
    "<<": ast.LShift(),
    ">>": ast.RShift(),
}
_UNARY_HELPERS: Final = {"-": "negate", "~": "bit_not", "#": "length"}
# Up to here every integer is a float too.
_EXACT: Final = 2**53


def binary(lowering: Lowering, expression: nodes.Binary) -> Operand:
    left, right = expressions.operator_pair(lowering, expression.left, expression.right)
    operator = expression.operator
    if (
        operator == "-"
        and left.type.may_be(FLOAT)
        and right.type == Type(INTEGER, 0, 0)
        and is_constant_number(lowering.scopes, expression.right)
    ):
        node: ast.expr = lowering.helper("subtract_zero", lowering.lua(left))
        name = variables.describe(lowering, expression.left)
        return Operand(lowering.mark(node, expression.line, name, ""))
    if left.type.is_only(NUMBER) and right.type.is_only(NUMBER):
        is_pure = left.is_pure and right.is_pure
        if operator in ("/", "^") or (
            operator in "+-*//%" and FLOAT in (left.type.kinds, right.type.kinds)
        ):
            node = _on_floats(lowering, operator, left, right)
            return Operand(node, Type(FLOAT), FLOAT, is_pure)
        if left.type.kinds == right.type.kinds == INTEGER:
            node = _on_integers(lowering, expression, left, right)
            may_fail = operator in ("//", "%") and not _is_nonzero(right)
            proven = lowering.facts.expressions.get(expression, Type(INTEGER))
            return Operand(node, proven, INTEGER, is_pure and not may_fail)
    names = (
        variables.describe(lowering, expression.left),
        variables.describe(lowering, expression.right),
    )
    node = lowering.helper(HELPERS[operator], lowering.lua(left), lowering.lua(right))
    return Operand(lowering.mark(node, expression.line, *names), announces_nil=True)


def _is_call_of(lowering: Lowering, node: ast.expr, module: str, name: str) -> bool:
    return (
        type(node) is ast.Call
        and type(node.func) is ast.Name
        and lowering.imports.origins.get(node.func.id) == (module, name)
    )


def _is_nonzero(operand: Operand) -> bool:
    if operand.type.kinds == INTEGER:
        return operand.type.low > 0 or operand.type.high < 0
    return type(operand.node) is ast.Constant and bool(operand.node.value)


def converts_exactly(proven: Type) -> bool:
    return not proven.may_be(INTEGER) or -_EXACT <= proven.low <= proven.high <= _EXACT


def _on_floats(
    lowering: Lowering, operator: str, left: Operand, right: Operand
) -> ast.expr:
    first, second = lowering.coerce(left, NUMBER), lowering.coerce(right, NUMBER)
    if operator == "/" and _is_nonzero(right):
        # Python divides two integers exactly, where Lua first rounds them to floats.
        has_float = FLOAT in (left.type.kinds, right.type.kinds)
        if not has_float and not (
            converts_exactly(left.type) and converts_exactly(right.type)
        ):
            first = build.call(build.name("float"), first)
    elif operator not in ("+", "-", "*"):
        return lowering.helper(f"float_{HELPERS[operator]}", first, second)
    return ast.BinOp(first, NATIVE[operator], second)


def _on_integers(
    lowering: Lowering, expression: nodes.Binary, left: Operand, right: Operand
) -> ast.expr:
    operator = expression.operator
    first, second = lowering.coerce(left, INTEGER), lowering.coerce(right, INTEGER)
    low, high = right.type.low, right.type.high
    is_small_shift = 0 <= low <= high < 64
    if operator in ("+", "-", "*"):
        if not cannot_overflow(operator, left.type, right.type) and not (
            # Inference allows for any border, but the runtime's is an array's length.
            lowering.is_annotated
            and _is_call_of(lowering, first, RUNTIME, "raw_length")
            and cannot_overflow(operator, LENGTH, right.type)
        ):
            first, second = _unwrapped(lowering, first), _unwrapped(lowering, second)
            return lowering.helper("wrap", ast.BinOp(first, NATIVE[operator], second))
    elif operator == "&":
        # A mask drops the bits that wrapping would change.
        if low >= 0 and _unwrapped(lowering, first) is not first:
            first = _unwrapped(lowering, first)
        elif left.type.low >= 0:
            second = _unwrapped(lowering, second)
    elif operator == "<<" and is_small_shift:
        if left.type.low << high < MIN_INTEGER or left.type.high << high > MAX_INTEGER:
            shifted = ast.BinOp(_unwrapped(lowering, first), ast.LShift(), second)
            return lowering.helper("wrap", shifted)
    elif not (
        operator in ("|", "~")
        or (operator == "//" and (low > 0 or high < -1))
        or (operator == "%" and _is_nonzero(right))
        or (operator == ">>" and is_small_shift and left.type.low >= 0)
    ):
        node = lowering.helper(f"integer_{HELPERS[operator]}", first, second)
        return lowering.mark(node, expression.line)
    return ast.BinOp(first, NATIVE[operator], second)


def _unwrapped(lowering: Lowering, node: ast.expr) -> ast.expr:
    """One wrap at the end of a sum or product does for all of its parts."""
    if type(node) is ast.Call and _is_call_of(lowering, node, RUNTIME, "wrap"):
        return node.args[0]
    return node


def unary(lowering: Lowering, expression: nodes.Unary) -> Operand:
    operator, inner = expression.operator, expression.operand
    if operator == "-" and type(inner) is nodes.Number and inner.value != MIN_INTEGER:
        return expressions.number(-inner.value)
    operand = expressions.value(lowering, inner)
    kinds = operand.type.kinds
    static = INTEGER
    node: ast.expr
    if operator == "#" and kinds == STRING:
        node = build.call(build.name("len"), lowering.coerce(operand, STRING))
    elif operator == "#" and expression in lowering.facts.raw_accesses:
        node = lowering.helper("raw_length", lowering.coerce(operand, TABLE))
    elif operator == "~" and kinds == INTEGER:
        node = ast.UnaryOp(ast.Invert(), lowering.coerce(operand, INTEGER))
    elif operator == "-" and kinds == FLOAT:
        node, static = ast.UnaryOp(ast.USub(), lowering.coerce(operand, NUMBER)), FLOAT
    elif operator == "-" and kinds == INTEGER:
        node = ast.UnaryOp(ast.USub(), lowering.coerce(operand, INTEGER))
        if not cannot_overflow("-", Type(INTEGER, 0, 0), operand.type):
            node = lowering.helper("wrap", node)
    else:
        node = lowering.helper(_UNARY_HELPERS[operator], lowering.lua(operand))
        name = variables.describe(lowering, inner)
        node = lowering.mark(node, expression.line, name, name)
        return Operand(node, announces_nil=operator != "#")
    proven = lowering.facts.expressions.get(expression, Type(static))
    return Operand(node, proven, static, operand.is_pure)
