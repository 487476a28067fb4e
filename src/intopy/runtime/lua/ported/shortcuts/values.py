"""Tests and operators on single values."""

from __future__ import annotations

from typing import Any, Final

from intopy.runtime.lua.core import values
from intopy.runtime.lua.core.values import Boolean, Value
from intopy.runtime.lua.operations import comparisons, operators

# Compiled code looks up an imported name at each use, but not a constant.
TABLE: Final[Any] = values.Table
TRUE: Final = values.true
FALSE: Final = values.false


def truthy(value: object) -> bool:
    return value is not None and value is not FALSE


def boolean(condition: bool) -> Boolean:
    return TRUE if condition else FALSE


def first(results: Any) -> Value:
    if isinstance(results, tuple):
        results = results[0] if len(results) else None
    value: Value = results
    return value


def lua_type(value: Any) -> str:
    if isinstance(value, str):
        return "string"
    if is_number(value):
        return "number"
    if value is TRUE or value is FALSE:
        return "boolean"
    return "table" if isinstance(value, TABLE) else values.type_name(value)


def is_number(value: object) -> bool:
    return type(value) is int or type(value) is float


def fits_in_lua(number: Any) -> bool:
    """False for some integers that do, but are slow to compare."""
    if isinstance(number, int):
        return -(1 << 61) < number < 1 << 61
    return True


def add(left: Any, right: Any) -> Value:
    if is_number(left) and is_number(right) and fits_in_lua(result := left + right):
        total: Value = result
        return total
    return operators.add(left, right)


def subtract(left: Any, right: Any) -> Value:
    if is_number(left) and is_number(right) and fits_in_lua(result := left - right):
        rest: Value = result
        return rest
    return operators.subtract(left, right)


def multiply(left: Any, right: Any) -> Value:
    if is_number(left) and is_number(right) and fits_in_lua(result := left * right):
        product: Value = result
        return product
    return operators.multiply(left, right)


def modulo(left: Any, right: Any) -> Value:
    if is_number(left) and type(right) is int and 1 <= left < 1e300 and right > 0:
        rest: Value = left % right
        return rest
    return operators.modulo(left, right)


def at_most(left: Any, right: Any) -> bool:
    if is_number(left) and is_number(right):
        return (left <= right) is True
    return comparisons.at_most(left, right)


def at_least(left: Any, right: Any) -> bool:
    if is_number(left) and is_number(right):
        return (left >= right) is True
    return comparisons.at_least(left, right)


def greater(left: Any, right: Any) -> bool:
    if is_number(left) and is_number(right):
        return (left > right) is True
    return comparisons.greater(left, right)
