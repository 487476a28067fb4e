"""Arithmetic where every number is a double: see `typed_lua.doubles`.

Division, powers and comparisons are the same as Lua 5.3's.
"""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.operations.operators import (
    by_metamethod,
    converted,
    divide,
    make_operate,
)
from intopy.runtime.typed_lua.doubles import INTEGER_BITS, double_modulo


def add(left: Value, right: Value) -> Value:
    try:
        total: float = left + right  # type: ignore[operator, assignment]
        if type(total) is float or (total < 0x3FFF_FFFF and total > -0x3FFF_FFFF):
            return total
        if type(total) is int:
            return total if total.bit_length() <= INTEGER_BITS else float(total)
    except TypeError:
        pass
    return by_metamethod("__add", left, right)


def subtract(left: Value, right: Value) -> Value:
    try:
        rest: float = left - right  # type: ignore[operator]
        if type(rest) is float or (rest < 0x3FFF_FFFF and rest > -0x3FFF_FFFF):
            return rest
        if type(rest) is int:
            return rest if rest.bit_length() <= INTEGER_BITS else float(rest)
    except TypeError:
        pass
    return by_metamethod("__sub", left, right)


def multiply(left: Value, right: Value) -> Value:
    try:
        # Unary plus rejects a string before it can be repeated.
        product: float = +left * +right  # type: ignore[operator]
        if type(product) is float:
            return product
        if type(product) is int:
            if not product:
                return -0.0 if left + right < 0 else 0  # type: ignore[operator]
            return product if product.bit_length() <= INTEGER_BITS else float(product)
    except TypeError:
        pass
    return by_metamethod("__mul", left, right)


def modulo(left: Value, right: Value) -> Value:
    if type(right) is int:
        if type(left) is int and right:
            return left % right
        if type(left) is float and right > 0:
            # An infinite quotient gives NaN here.
            rest = left - left / right // 1 * right
            if rest >= 0.0 and rest < right:
                # It is often a position, or the next state of a hash.
                return int(rest) if rest.is_integer() else rest
    if (type(left) is float or type(left) is int) and (
        type(right) is float or type(right) is int
    ):
        return double_modulo(left, right)
    if numbers := converted(left, right):
        return double_modulo(*numbers)
    return by_metamethod("__mod", left, right)


def negate(operand: Value) -> Value:
    if type(operand) is float:
        return -operand
    if type(operand) is int:
        return -operand or -0.0
    return by_metamethod("__unm", operand, operand)


operate: Final = make_operate(
    {"__add": add, "__sub": subtract, "__mul": multiply, "__div": divide}
)
