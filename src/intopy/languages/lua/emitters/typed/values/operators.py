"""Arithmetic, bitwise operators and `#`, as Python's own wherever they agree."""

from __future__ import annotations

import ast
from functools import partial
from typing import Final

from intopy.emit import build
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

# The width of Lua's integers.
_BITS: Final = 64


def number(emitter: Spelling, node: ir.Expression, bits: int = 0) -> Typed:
    """An operand that must be a number. Given `bits`, only so many low bits matter."""
    node = _unwrapped(node)
    if bits and type(node) is ir.Arithmetic:
        value = arithmetic(emitter, node, bits)
    else:
        value = emitter.typed(node)
    wanted = emitter.types[node].only(NUMBER)
    if not value.type.is_dynamic and value.type.may_be(FLOAT):
        wanted = A_NUMBER
    return as_seen(emitter.convert(value, wanted), wanted)


def _unwrapped(node: ir.Expression) -> ir.Expression:
    return _unwrapped(node.operand) if type(node) is ir.Wrap else node


def integer(emitter: Spelling, node: ir.Expression) -> ast.expr:
    return emitter.given(node, AN_INTEGER)


def arithmetic(emitter: Spelling, node: ir.Arithmetic, bits: int = 0) -> Typed:
    types, operator = emitter.types, node.operator
    if node in types.callees and node not in types.dynamic:
        return _special_method(emitter, node)
    result, symbol = types[node], operator.symbol
    if node in types.dynamic or result.is_never or _is_mixed(emitter, node):
        return dynamic.operation(emitter, operator.helper, *node.operands)
    operands = [types[each].only(NUMBER) for each in node.operands]
    operands = [*map(types.once_cut, node.operands, operands)]
    if operator.family == "bitwise":
        return Typed(_bitwise(emitter, node, operands, bits), AN_INTEGER)
    if symbol in ("+", "-", "*", "%") and not emitter.version.has_integers:
        return _of_doubles(emitter, node)
    wraps = node in types.wrapped
    # The low bits of these depend only on the low bits of their operands.
    is_modular = symbol in ("+", "-", "*") and result.kinds == INTEGER
    needed = (bits or wraps * _BITS) if is_modular else 0
    values = [
        (
            Typed(_low_bits(emitter, each, 0), AN_INTEGER)
            if each in types.grown
            else number(emitter, each, needed)
        )
        for each in node.operands
    ]
    codes = [each.code for each in values]
    is_integer = all(each.type.kinds == INTEGER for each in values)
    static = AN_INTEGER if is_integer and symbol not in ("/", "^") else A_NUMBER
    code: ast.expr
    if operator is SUBTRACT_ZERO:
        code = ast.BinOp(codes[0], ast.Add(), ast.Constant(0))
    elif operator.squares and _may_square_inexactly(*node.operands):
        code = emitter.support("float_power", *codes)
    elif symbol == "^":
        code = emitter.python("math.pow", *codes)
    elif symbol == "/" and _needs_exact_division(emitter, node, operands):
        code = emitter.support("float_divide", *codes)
    elif (
        symbol == "/" and emitter.version.has_integers and not _divides_alike(*operands)
    ):
        code = native(operator, emitter.python("float", codes[0]), codes[1])
    elif symbol in ("%", "//") and result.kinds == FLOAT:
        code = emitter.support(f"float_{operator.helper}", *codes)
    else:
        code = native(operator, *codes)
    if wraps and not bits:
        code = emitter.support("wrap", emitter.convert(Typed(code, static), AN_INTEGER))
        static = AN_INTEGER
    return Typed(code, static)


def _may_square_inexactly(base: ir.Expression, exponent: ir.Expression) -> bool:
    """Lua then multiplies, and `pow` may round the other way."""
    if type(exponent) is ir.Constant and exponent.value != 2:
        return False
    known = base.type
    return not (known.kinds == INTEGER and -(2**26) <= known.low <= known.high <= 2**26)


def _of_doubles(emitter: Spelling, node: ir.Arithmetic) -> Typed:
    """An operator whose form for integers differs, where every number is a double."""
    types = emitter.types
    values = [number(emitter, each) for each in node.operands]
    codes = [each.code for each in values]
    are_integers = all(each.type.kinds == INTEGER for each in values)
    is_integer = types[node].kinds == INTEGER
    if node.operator.symbol == "%" and not (
        is_integer and types[node.operands[0]].only(NUMBER).kinds == INTEGER
    ):
        code = emitter.support("double_modulo", *codes)
        return (
            Typed(emitter.python("int", code), AN_INTEGER)
            if is_integer
            else Typed(code, A_NUMBER)
        )
    if node in types.wrapped:
        codes[0], are_integers = emitter.python("float", codes[0]), False
    return Typed(
        native(node.operator, *codes), AN_INTEGER if are_integers else A_NUMBER
    )


def _is_mixed(emitter: Spelling, node: ir.Arithmetic) -> bool:
    """Whether only run time tells an integer's rule from a float's, and they differ."""
    if emitter.types[node].kinds != NUMBER or not emitter.version.has_integers:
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
    emitter: Spelling, node: ir.Arithmetic, operands: list[Type], bits: int
) -> ast.expr:
    """Python's integers are unbounded, so one mask or `wrap` can serve a whole tree."""
    symbol, left, right = node.operator.symbol, operands[0], operands[-1]
    if symbol in ("<<", ">>"):
        return _shift(emitter, node, left, right, bits)
    mask = _mask_among(node, operands)
    wraps = not bits and mask is None and _count_wraps(emitter, node) > 1
    needed = [bits or wraps * _BITS] * len(operands)
    if mask is not None:
        needed[1 - mask] = min(bits or _BITS, operands[mask].high.bit_length() or 1)
    code = native(
        node.operator, *map(partial(_low_bits, emitter), node.operands, needed)
    )
    return emitter.support("wrap", code) if wraps else code


def _low_bits(emitter: Spelling, node: ir.Expression, bits: int) -> ast.expr:
    if not bits and node in emitter.types.grown:
        return emitter.support("wrap", _low_bits(emitter, node, _BITS))
    return emitter.convert(number(emitter, node, bits), AN_INTEGER)


def _mask_among(node: ir.Arithmetic, operands: list[Type]) -> int | None:
    """The position of an operand of `&` that clears all of the other's high bits."""
    masks = [at for at, each in enumerate(operands) if each.low >= 0]
    if node.operator.symbol != "&" or not masks:
        return None
    return min(masks, key=lambda at: operands[at].high)


def _count_wraps(emitter: Spelling, node: ir.Expression) -> int:
    """How many parts of it would each need a `wrap`."""
    if node in emitter.types.grown:
        return 1
    node, types = _unwrapped(node), emitter.types
    if type(node) is not ir.Arithmetic or node in types.dynamic:
        return 0
    operands = [types.once_cut(each, types[each]) for each in node.operands]
    if node.operator.symbol == "<<":
        return int(not _fits_shifted(*operands))
    if node.operator.symbol not in ("&", "|", "~"):
        return int(node in types.wrapped)
    if _mask_among(node, operands) is not None:
        return 0
    return sum(_count_wraps(emitter, each) for each in node.operands)


def _fits_shifted(value: Type, count: Type) -> bool:
    largest = max(-value.low, value.high)
    return 0 <= count.high < _BITS and largest << count.high <= MAX_INTEGER


def _shift(
    emitter: Spelling, node: ir.Arithmetic, value: Type, count: Type, bits: int
) -> ast.expr:
    def shifted(needed: int, is_unsigned: bool = False) -> ast.expr:
        code = _low_bits(emitter, node.operands[0], needed)
        if is_unsigned:
            ones = ast.Constant(2**_BITS - 1, build.HEXADECIMAL)
            mask = emitter.constant("mask", "_MASK_64", lambda: ones)
            code = ast.BinOp(code, ast.BitAnd(), mask)
        return native(node.operator, code, _low_bits(emitter, node.operands[1], 0))

    # Python raises for a negative count.
    if 0 <= count.low <= count.high < _BITS or node not in emitter.types.irregular:
        if node.operator.symbol == "<<":
            is_right = bits or _fits_shifted(value, count)
            return (
                shifted(bits) if is_right else emitter.support("wrap", shifted(_BITS))
            )
        if value.low >= 0:
            return shifted(0)
        # Python fills in the sign, where Lua fills in zeros.
        if bits and 0 < bits + count.high <= _BITS:
            return shifted(bits + count.high)
        if bits or count.low > 0:
            return shifted(_BITS, True)
    codes = (_low_bits(emitter, each, 0) for each in node.operands)
    return emitter.support(node.operator.helper, *codes)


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
    if (shape := emitter.types[operand].shape) and shape.form == "dict":
        table = emitter.used(operand, ANY_TABLE)
        return Typed(emitter.support("last_position", table), AN_INTEGER)
    if emitter.types[operand].may_be(STRING):
        emitter.character_counts += emitter.types.has_text
    return Typed(
        emitter.python("len", emitter.used(operand, STRING | ANY_TABLE)), AN_INTEGER
    )
