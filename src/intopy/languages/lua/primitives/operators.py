"""The rules of Lua's operators, but for `and`, `or` and `not`, which only branch."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import add, mul, sub
from types import ModuleType
from typing import Final, Literal, TypeAlias

from intopy.analysis import ranges
from intopy.languages.lua.primitives.inlining import Known
from intopy.languages.lua.types import intervals, operations
from intopy.languages.lua.types.intervals import Interval
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    NUMBER,
    STRING,
    TABLE,
    Type,
)
from intopy.languages.lua.types.operations import RangeRule, cannot_overflow
from intopy.runtime.lua.core.values import Value, exact_integer
from intopy.runtime.lua.core.versions import LUA_54, Version
from intopy.runtime.lua.operations import operators as helpers

Family: TypeAlias = Literal[
    "arithmetic", "bitwise", "order", "equality", "concatenation", "length"
]
# How Python computes an arithmetic or bitwise operation:
#   native     with its own operator
#   wrapped    with its own operator, and then `ir.Wrap`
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
_ALL_BITS: Final = Type(INTEGER, -1, -1)
_ACCEPTED: Final[dict[Family, int]] = {
    "arithmetic": NUMBER | STRING,
    # Strings have metamethods that convert them for arithmetic, but not for these.
    "bitwise": NUMBER,
    "order": NUMBER | STRING,
    "equality": ANY_KIND,
    "concatenation": NUMBER | STRING,
    "length": STRING | TABLE,
}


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
    # In place of both: the strategy for any numbers, and the kinds of its result.
    on_numbers: Callable[..., tuple[Strategy, int]] | None = None
    # The type of its result, from those of its operands and `is_whole_program`.
    # Comparisons give booleans, and inference tracks lengths with their tables.
    typing: Callable[..., Type] | None = None
    interval: Callable[[Interval, Interval], Interval] | None = None
    # Whether its right operand is a divisor.
    divides: bool = False
    # Of a power: whether an exponent of 2 makes it a product.
    squares: bool = False
    # Of an order: the one that holds of two integers if this doesn't, and the one that
    # holds if this does with its operands exchanged.
    negated: str = ""
    mirrored: str = ""
    # Where `helper` is defined.
    runtime: ModuleType = helpers

    @property
    def accepts(self) -> int:
        """The kinds that an operand may have, with only the standard metamethods."""
        return _ACCEPTED[self.family]

    def apply(self, *numbers: Value) -> int | float:
        result: int | float = getattr(self.runtime, self.helper)(*numbers)
        return result

    def fold(self, *operands: Value, version: Version = LUA_54) -> int | float | None:
        """The result, if Lua computes it while compiling these constants."""
        if self.family not in ("arithmetic", "bitwise"):
            return None
        for operand in operands:
            if type(operand) is float:
                if self.family == "bitwise" and exact_integer(operand) is None:
                    return None
            elif type(operand) is not int:
                return None
        if self.divides and not operands[1]:
            return None
        result = self.apply(*operands)
        return None if repr(result) in version.unfolded_floats else result

    def strategy(self, *operands: Known) -> tuple[Strategy, int]:
        """How to compute it, and the kind of its result, or 0 if that is unknown."""
        kinds = [operand.type.kinds for operand in operands]
        if all(operand.type.is_only(NUMBER) for operand in operands):
            if self.on_numbers:
                return self.on_numbers(*operands)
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


def _wrapping(
    symbol: str,
    helper: str,
    event: str,
    python: ast.operator,
    on_ranges: RangeRule,
    on_reals: Callable[[float, float], float],
) -> Operator:
    return Operator(
        symbol,
        "arithmetic",
        helper,
        event,
        python,
        partial(_may_wrap, symbol),
        _native,
        typing=partial(operations.arithmetic, on_ranges),
        interval=partial(intervals.combine, on_reals),
    )


def _flooring(
    symbol: str,
    helper: str,
    event: str,
    python: ast.operator,
    on_ranges: RangeRule,
    on_integers: Callable[..., Strategy],
) -> Operator:
    return Operator(
        symbol,
        "arithmetic",
        helper,
        event,
        python,
        on_integers,
        _by_float_helper,
        typing=partial(operations.arithmetic, on_ranges),
        divides=True,
    )


def _bitwise(
    symbol: str,
    helper: str,
    event: str,
    python: ast.operator,
    on_ranges: RangeRule,
    on_integers: Callable[..., Strategy] = _native,
) -> Operator:
    typing = partial(operations.bitwise, on_ranges)
    return Operator(
        symbol, "bitwise", helper, event, python, on_integers, typing=typing
    )


BINARY: Final = _by_symbol(
    _wrapping("+", "add", "__add", ast.Add(), ranges.add, add),
    _wrapping("-", "subtract", "__sub", ast.Sub(), ranges.subtract, sub),
    _wrapping("*", "multiply", "__mul", ast.Mult(), ranges.multiply, mul),
    Operator(
        "/",
        "arithmetic",
        "divide",
        "__div",
        ast.Div(),
        on_floats=_division,
        typing=partial(operations.arithmetic, None),
        interval=intervals.divide,
        divides=True,
    ),
    _flooring(
        "//",
        "floor_divide",
        "__idiv",
        ast.FloorDiv(),
        ranges.floor_divide,
        _floor_division,
    ),
    _flooring("%", "modulo", "__mod", ast.Mod(), ranges.modulo, _modulo),
    Operator(
        "^",
        "arithmetic",
        "power",
        "__pow",
        on_floats=_by_float_helper,
        typing=partial(operations.arithmetic, None),
        squares=True,
    ),
    _bitwise("&", "bit_and", "__band", ast.BitAnd(), ranges.bitwise_and),
    _bitwise("|", "bit_or", "__bor", ast.BitOr(), ranges.bitwise_or),
    _bitwise("~", "bit_xor", "__bxor", ast.BitXor(), ranges.bitwise_or),
    _bitwise("<<", "shift_left", "__shl", ast.LShift(), ranges.shift_left, _left_shift),
    _bitwise(
        ">>", "shift_right", "__shr", ast.RShift(), ranges.shift_right, _right_shift
    ),
    Operator(
        "..", "concatenation", "concat", "__concat", typing=operations.concatenate
    ),
    Operator("<", "order", "less", "__lt", ast.Lt(), negated=">=", mirrored=">"),
    Operator("<=", "order", "at_most", "__le", ast.LtE(), negated=">", mirrored=">="),
    Operator(">", "order", "greater", "__lt", ast.Gt(), negated="<=", mirrored="<"),
    Operator(">=", "order", "at_least", "__le", ast.GtE(), negated="<", mirrored="<="),
    Operator("==", "equality", "equal", "__eq", ast.Eq()),
    Operator("~=", "equality", "equal", "__eq", ast.NotEq()),
)
# Lua compiles `x - 0` as `x + 0`, which differs for the float -0.0.
SUBTRACT_ZERO: Final = Operator("-", "arithmetic", "subtract_zero", "__sub")
UNARY: Final = _by_symbol(
    Operator(
        "-",
        "arithmetic",
        "negate",
        "__unm",
        ast.USub(),
        _negation,
        _native,
        typing=partial(operations.arithmetic, ranges.subtract, _ZERO),
    ),
    Operator(
        "~",
        "bitwise",
        "bit_not",
        "__bnot",
        ast.Invert(),
        _native,
        typing=partial(operations.bitwise, ranges.bitwise_or, _ALL_BITS),
    ),
    Operator("#", "length", "length", "__len"),
)
