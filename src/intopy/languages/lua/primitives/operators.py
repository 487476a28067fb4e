"""The rules of Lua's operators, but for `and`, `or` and `not`, which only branch."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Final, Literal, TypeAlias

from intopy.languages.lua.primitives.inlining import Known
from intopy.languages.lua.types.lattice import (
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    NUMBER,
    Type,
)
from intopy.languages.lua.types.operations import cannot_overflow

Family: TypeAlias = Literal[
    "arithmetic", "bitwise", "order", "equality", "concatenation", "length"
]
# How Python computes an arithmetic or bitwise operation:
#   native     with its own operator
#   wrapped    with its own operator, and then a wrap to 64 bits
#   converted  with its own operator, once the first operand is a float
#   integer    with the helper `integer_NAME`, which may fail
#   float      with the helper `float_NAME`
#   general    with the helper `NAME`, which takes any values
Strategy: TypeAlias = Literal[
    "native", "wrapped", "converted", "integer", "float", "general"
]

# Up to here every integer is a float too.
_EXACT: Final = 2**53
_ZERO: Final = Type(INTEGER, 0, 0)


@dataclass(frozen=True, slots=True, eq=False)
class Operator:
    symbol: str
    family: Family
    # The function of the runtime that takes any operands, and its metamethod.
    helper: str
    event: str
    python: ast.operator | ast.unaryop | ast.cmpop | None = None
    # Each takes what is known of the operands: all integers, or else all numbers with
    # a float for a result.
    on_integers: Callable[..., Strategy] | None = None
    on_floats: Callable[..., Strategy] | None = None

    def strategy(self, *operands: Known) -> tuple[Strategy, int]:
        """How to compute it, and the kind of its result, or 0 if that is unknown."""
        kinds = [operand.type.kinds for operand in operands]
        if all(operand.type.is_only(NUMBER) for operand in operands):
            if self.on_floats and (FLOAT in kinds or self.on_integers is None):
                return self.on_floats(*operands), FLOAT
            if self.on_integers and all(kind == INTEGER for kind in kinds):
                return self.on_integers(*operands), INTEGER
        return "general", 0


def converts_exactly(proven: Type) -> bool:
    """Whether any integer of this type is a float too."""
    return not proven.may_be(INTEGER) or -_EXACT <= proven.low <= proven.high <= _EXACT


def is_nonzero(number: Known) -> bool:
    if number.type.kinds == INTEGER:
        return number.type.low > 0 or number.type.high < 0
    return bool(number.constant)


def _native(*operands: Known) -> Strategy:
    return "native"


def _by_float_helper(left: Known, right: Known) -> Strategy:
    return "float"


def _may_wrap(symbol: str, left: Known, right: Known) -> Strategy:
    return "native" if cannot_overflow(symbol, left.type, right.type) else "wrapped"


def _negation(operand: Known) -> Strategy:
    return "native" if cannot_overflow("-", _ZERO, operand.type) else "wrapped"


def _division(left: Known, right: Known) -> Strategy:
    if not is_nonzero(right):
        return "float"
    # Python divides two integers exactly, where Lua first rounds them to floats.
    has_float = FLOAT in (left.type.kinds, right.type.kinds)
    are_exact = converts_exactly(left.type) and converts_exactly(right.type)
    return "native" if has_float or are_exact else "converted"


def _floor_division(left: Known, right: Known) -> Strategy:
    # The least integer over -1 overflows.
    return "native" if right.type.low > 0 or right.type.high < -1 else "integer"


def _modulo(left: Known, right: Known) -> Strategy:
    return "native" if is_nonzero(right) else "integer"


def _is_small_shift(count: Type) -> bool:
    return 0 <= count.low <= count.high < 64


def _left_shift(bits: Known, count: Known) -> Strategy:
    if not _is_small_shift(count.type):
        return "integer"
    low, high = bits.type.low << count.type.high, bits.type.high << count.type.high
    return "native" if low >= MIN_INTEGER and high <= MAX_INTEGER else "wrapped"


def _right_shift(bits: Known, count: Known) -> Strategy:
    # Lua shifts zeros in, where Python keeps the sign.
    return "native" if _is_small_shift(count.type) and bits.type.low >= 0 else "integer"


def _by_symbol(*listed: Operator) -> dict[str, Operator]:
    return {operator.symbol: operator for operator in listed}


def _wrapping(symbol: str, helper: str, event: str, python: ast.operator) -> Operator:
    on_integers = partial(_may_wrap, symbol)
    return Operator(symbol, "arithmetic", helper, event, python, on_integers, _native)


BINARY: Final = _by_symbol(
    _wrapping("+", "add", "__add", ast.Add()),
    _wrapping("-", "subtract", "__sub", ast.Sub()),
    _wrapping("*", "multiply", "__mul", ast.Mult()),
    Operator("/", "arithmetic", "divide", "__div", ast.Div(), on_floats=_division),
    Operator(
        "//",
        "arithmetic",
        "floor_divide",
        "__idiv",
        ast.FloorDiv(),
        _floor_division,
        _by_float_helper,
    ),
    Operator(
        "%", "arithmetic", "modulo", "__mod", ast.Mod(), _modulo, _by_float_helper
    ),
    Operator("^", "arithmetic", "power", "__pow", on_floats=_by_float_helper),
    Operator("&", "bitwise", "bit_and", "__band", ast.BitAnd(), _native),
    Operator("|", "bitwise", "bit_or", "__bor", ast.BitOr(), _native),
    Operator("~", "bitwise", "bit_xor", "__bxor", ast.BitXor(), _native),
    Operator("<<", "bitwise", "shift_left", "__shl", ast.LShift(), _left_shift),
    Operator(">>", "bitwise", "shift_right", "__shr", ast.RShift(), _right_shift),
    Operator("..", "concatenation", "concat", "__concat"),
    Operator("<", "order", "less", "__lt", ast.Lt()),
    Operator("<=", "order", "at_most", "__le", ast.LtE()),
    Operator(">", "order", "greater", "__lt", ast.Gt()),
    Operator(">=", "order", "at_least", "__le", ast.GtE()),
    Operator("==", "equality", "equal", "__eq", ast.Eq()),
    Operator("~=", "equality", "equal", "__eq", ast.NotEq()),
)
UNARY: Final = _by_symbol(
    Operator("-", "arithmetic", "negate", "__unm", ast.USub(), _negation, _native),
    Operator("~", "bitwise", "bit_not", "__bnot", ast.Invert(), _native),
    Operator("#", "length", "length", "__len"),
)
