"""Arithmetic, bitwise operators and `#`, as Python's own wherever they agree."""

from __future__ import annotations

import ast

from intopy.languages.lua.emitters.plain.arithmetic import native
from intopy.languages.lua.emitters.typed.context import Spelling, Typed
from intopy.languages.lua.emitters.typed.conversions import as_seen
from intopy.languages.lua.emitters.typed.values import dynamic, lists
from intopy.languages.lua.inferred.types import (
    A_NUMBER,
    AN_INTEGER,
    ANY_TABLE,
    INSTANCE,
    Type,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.operators import SUBTRACT_ZERO, converts_exactly
from intopy.languages.lua.types.lattice import (
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    NUMBER,
    STRING,
)


def number(emitter: Spelling, node: ir.Expression, may_overflow: bool = False) -> Typed:
    """An operand that must be a number. The caller may cut it to 64 bits itself."""
    while type(node) is ir.Wrap:
        node = node.operand
    if may_overflow and type(node) is ir.Arithmetic:
        value = arithmetic(emitter, node, True)
    else:
        value = emitter.typed(node)
    wanted = emitter.types[node].only(NUMBER)
    if not value.type.is_dynamic and value.type.may_be(FLOAT):
        wanted = A_NUMBER
    return as_seen(emitter.convert(value, wanted), wanted)


def integer(emitter: Spelling, node: ir.Expression) -> ast.expr:
    return emitter.given(node, AN_INTEGER)


def arithmetic(emitter: Spelling, node: ir.Arithmetic, is_cut: bool = False) -> Typed:
    types, operator = emitter.types, node.operator
    if node in types.callees and node not in types.dynamic:
        return _special_method(emitter, node)
    result, symbol = types[node], operator.symbol
    if node in types.dynamic or result.is_never or _is_mixed(emitter, node):
        return dynamic.operation(emitter, operator.helper, *node.operands)
    operands = [types[each].only(NUMBER) for each in node.operands]
    if operator.family == "bitwise":
        return Typed(_bitwise(emitter, node, operands, is_cut), AN_INTEGER)
    wraps = node in types.wrapped
    values = [number(emitter, each, wraps and symbol != "//") for each in node.operands]
    codes = [each.code for each in values]
    is_integer = all(each.type.kinds == INTEGER for each in values)
    static = AN_INTEGER if is_integer and symbol not in ("/", "^") else A_NUMBER
    code: ast.expr
    if operator is SUBTRACT_ZERO:
        code = ast.BinOp(codes[0], ast.Add(), ast.Constant(0))
    elif symbol == "^":
        code = emitter.python("math.pow", *codes)
    elif symbol == "/" and _needs_exact_division(emitter, node, operands):
        code = emitter.support("float_divide", *codes)
    elif symbol == "/" and not _divides_alike(*operands):
        code = native(operator, emitter.python("float", codes[0]), codes[1])
    elif symbol in ("%", "//") and result.kinds == FLOAT:
        code = emitter.support(f"float_{operator.helper}", *codes)
    else:
        code = native(operator, *codes)
    if wraps and not is_cut:
        code = emitter.support("wrap", emitter.convert(Typed(code, static), AN_INTEGER))
        static = AN_INTEGER
    return Typed(code, static)


def _is_mixed(emitter: Spelling, node: ir.Arithmetic) -> bool:
    """Whether only run time tells an integer's rule from a float's, and they differ."""
    if emitter.types[node].kinds != NUMBER:
        return False
    return node in emitter.types.wrapped or node.operator.symbol in ("%", "//")


def _divides_alike(left: Type, right: Type) -> bool:
    """Lua rounds two integers to floats first, where Python divides them exactly."""
    is_power_of_two = right.low == right.high and right.low.bit_count() == 1
    return (
        FLOAT in (left.kinds, right.kinds)
        or is_power_of_two
        or all(converts_exactly(each.scalar()) for each in (left, right))
    )


def _needs_exact_division(
    emitter: Spelling, node: ir.Arithmetic, operands: list[Type]
) -> bool:
    """Python raises for a zero."""
    right = operands[1]
    is_nonzero = bool(node.operands[1].constant) or (
        right.kinds == INTEGER and (right.low > 0 or right.high < 0)
    )
    return node in emitter.types.irregular and not is_nonzero


def _bitwise(
    emitter: Spelling, node: ir.Arithmetic, operands: list[Type], is_cut: bool
) -> ast.expr:
    symbol, left, right = node.operator.symbol, operands[0], operands[-1]
    # A mask drops the bits that wrapping would change.
    is_masked = [symbol == "&" and _is_mask(other) for other in (right, left)]
    codes = [
        emitter.convert(number(emitter, each, masked), AN_INTEGER)
        for each, masked in zip(node.operands, is_masked, strict=False)
    ]
    if symbol not in ("<<", ">>"):
        return native(node.operator, *codes)
    # Python raises for a negative count.
    is_regular = (
        0 <= right.low <= right.high < 64 or node not in emitter.types.irregular
    )
    if not is_regular or symbol == ">>" and left.low < 0:
        return emitter.support(node.operator.helper, *codes)
    code = native(node.operator, *codes)
    fits = (
        0 <= right.high < 64 and max(-left.low, left.high) << right.high <= MAX_INTEGER
    )
    return code if symbol == ">>" or fits or is_cut else emitter.support("wrap", code)


def _is_mask(value: Type) -> bool:
    return 0 <= value.low == value.high


def _special_method(emitter: Spelling, node: ir.Arithmetic) -> Typed:
    signature = emitter.types.callees[node].find()
    first, *others = node.operands
    codes = [emitter.used(first, INSTANCE)]
    codes += [
        emitter.given(each, signature.parameters[1].declared.type) for each in others
    ]
    python = node.operator.python or ast.Pow()
    code = (
        ast.BinOp(codes[0], python, codes[1])
        if isinstance(python, ast.operator)
        else native(node.operator, *codes)
    )
    return lists.first_of(emitter, lists.results(code, signature.returns))


def wrap(emitter: Spelling, node: ir.Wrap) -> Typed:
    """Inference over the whole project decides again what must wrap."""
    return emitter.typed(node.operand)


def length(emitter: Spelling, node: ir.Length) -> Typed:
    operand = node.operand
    if type(operand) is ir.Varargs:
        return Typed(emitter.python("len", emitter.packed(operand).code), AN_INTEGER)
    if node in emitter.types.dynamic or emitter.types[node].is_never:
        return dynamic.operation(emitter, "length", operand)
    if emitter.types[operand].may_be(STRING):
        emitter.character_counts += emitter.types.has_text
    return Typed(
        emitter.python("len", emitter.used(operand, STRING | ANY_TABLE)), AN_INTEGER
    )
