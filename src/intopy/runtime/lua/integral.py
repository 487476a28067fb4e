"""Arithmetic for a readable file that shows no sign of floats.

Each gives what its namesake in `operators` does: an integer sooner, and a float later.
Stored files depend on every public name here.
"""

from __future__ import annotations

from intopy.runtime.lua import operators
from intopy.runtime.lua.values import Value, wrap


def add(left: Value, right: Value) -> Value:
    try:
        total: float = left + right  # type: ignore[operator, assignment]
        if total < 0x3FFF_FFFF and total > -0x3FFF_FFFF:
            return total
        if type(total) is int and total.bit_length() < 64 or type(total) is float:
            return total
    except TypeError:
        pass
    return operators.add(left, right)


def subtract(left: Value, right: Value) -> Value:
    try:
        rest: float = left - right  # type: ignore[operator]
        if rest < 0x3FFF_FFFF and rest > -0x3FFF_FFFF:
            return rest
        if type(rest) is int and rest.bit_length() < 64 or type(rest) is float:
            return rest
    except TypeError:
        pass
    return operators.subtract(left, right)


def multiply(left: Value, right: Value) -> Value:
    try:
        # The signs refuse a string before it can be repeated.
        product: float = +left * +right  # type: ignore[operator]
        if product < 0x3FFF_FFFF and product > -0x3FFF_FFFF:
            return product
        if type(product) is int and product.bit_length() < 64 or type(product) is float:
            return product
    except TypeError:
        pass
    return operators.multiply(left, right)


def multiply_add(left: Value, right: Value, addend: Value) -> Value:
    """`left * right + addend`."""
    try:
        product: float = +left * +right  # type: ignore[operator]
        total: float = product + addend  # type: ignore[operator]
        if type(total) is int:
            return (
                total if total < 0x3FFF_FFFF and total > -0x3FFF_FFFF else wrap(total)
            )
        if type(total) is float and type(product) is float:
            return total
    except TypeError:
        pass
    return operators.add(operators.inner_product(left, right), addend)


def modulo(left: Value, right: Value) -> Value:
    try:
        # The sign refuses a string before it can be taken for a format.
        rest = +left % right  # type: ignore[operator]
        if type(rest) is int:
            return rest
    except (TypeError, ZeroDivisionError):
        pass
    return operators.modulo(left, right)
