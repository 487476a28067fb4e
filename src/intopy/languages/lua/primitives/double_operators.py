"""The operators that differ where every number is a double."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Final

from intopy.languages.lua.primitives import operators
from intopy.languages.lua.primitives.inlining import Known
from intopy.languages.lua.primitives.operators import Operator, Strategy, is_nonzero
from intopy.languages.lua.types import doubles
from intopy.languages.lua.types.doubles import IntegerRule
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NUMBER, Type
from intopy.runtime.lua.operations import double_operators as helpers

_GENERAL: Final[tuple[Strategy, int]] = "general", 0


def _sum(rule: IntegerRule, left: Known, right: Known) -> tuple[Strategy, int]:
    """Also a product, if it can't be -0."""
    kinds = left.type.kinds | right.type.kinds
    if not left.type.kinds & right.type.kinds & INTEGER:
        return "native", FLOAT
    if rule(left.type, right.type).kinds == INTEGER:
        return "native", kinds
    return "wrapped", NUMBER


def _product(left: Known, right: Known) -> tuple[Strategy, int]:
    strategy, kinds = _sum(doubles.multiply, left, right)
    if kinds != FLOAT and doubles.product_may_be_minus_zero(left.type, right.type):
        return _GENERAL
    return strategy, kinds


def _remainder(left: Known, right: Known) -> tuple[Strategy, int]:
    if left.type.kinds == right.type.kinds == INTEGER and is_nonzero(right):
        return "native", INTEGER
    return ("float", FLOAT) if right.type.kinds == FLOAT else _GENERAL


def _negation(operand: Known) -> tuple[Strategy, int]:
    if operand.type.may_be(INTEGER) and doubles.may_be_zero(operand.type):
        return _GENERAL
    return "native", operand.type.kinds


_USUAL: Final = operators.BINARY
_of_doubles: Final = partial(replace, runtime=helpers)

BINARY: Final[tuple[Operator, ...]] = (
    _of_doubles(
        _USUAL["+"],
        on_numbers=partial(_sum, doubles.add),
        typing=partial(doubles.arithmetic, doubles.add),
    ),
    _of_doubles(
        _USUAL["-"],
        on_numbers=partial(_sum, doubles.subtract),
        typing=partial(doubles.arithmetic, doubles.subtract),
    ),
    _of_doubles(
        _USUAL["*"],
        on_numbers=_product,
        typing=partial(doubles.arithmetic, doubles.multiply),
    ),
    _of_doubles(_USUAL["%"], on_numbers=_remainder, typing=doubles.modulo),
)
UNARY: Final[tuple[Operator, ...]] = (
    _of_doubles(
        operators.UNARY["-"],
        on_numbers=_negation,
        typing=partial(doubles.arithmetic, doubles.negate, Type(INTEGER, 0, 0)),
    ),
)
