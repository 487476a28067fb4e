"""The slow paths of speculative code, for when a guard fails.

Each gives Lua's result or raises `Deoptimise`, and has no side effect.
"""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.values import Function, Results, Table, Value, wrap
from intopy.runtime.lua.helpers.access import View
from intopy.runtime.lua.operations.calls import first
from intopy.runtime.lua.operations.deoptimisation import POISON, Deoptimise, Poison
from intopy.runtime.lua.operations.indexing import inherited_from_tables
from intopy.runtime.lua.operations.operators import (
    floor_divide,
    modulo,
)
from intopy.runtime.lua.tables.raw import raw_get

_NUMBERS: Final = frozenset({int, float})


def wrap_or_poison(result: float | Poison, *parts: float | Poison) -> float | Poison:
    """Lua's value of a fused expression, from Python's value of it and of its parts."""
    if type(result) is int:
        return result if result.bit_length() < 64 else wrap(result)
    for part in parts:
        if type(part) is int and part.bit_length() > 63:
            return POISON
    return result


def wrap_or_deoptimise(result: float | Poison, *parts: float | Poison) -> float:
    if parts or type(result) is not float:
        result = wrap_or_poison(result, *parts)
    if isinstance(result, Poison):
        raise Deoptimise
    return result


def remainder(left: Value, right: Value) -> Value:
    if type(left) in _NUMBERS and type(right) in _NUMBERS and right:
        return modulo(left, right)
    raise Deoptimise


def quotient(left: Value, right: Value) -> Value:
    if type(left) in _NUMBERS and type(right) in _NUMBERS and right:
        return floor_divide(left, right)
    raise Deoptimise


def index_or_deoptimise(table: Table, key: Value) -> Value:
    if type(table) is View:
        raise Deoptimise
    value = raw_get(table, key)
    if value is not None or table.meta_ is None:
        return value
    found = inherited_from_tables(table, key)
    if isinstance(found, Poison):
        raise Deoptimise
    return found


def call_on_number(function: Function, number: Value) -> Results:
    """For a function of `math` that takes any one number."""
    if type(number) in _NUMBERS:
        return function(number)
    raise Deoptimise


def call_on_string(function: Function, text: Value, *positions: Value) -> Results:
    """The first result of a function of `string` that takes up to two positions."""
    if type(text) is str and (
        not positions or type(positions[0]) is int is type(positions[-1])
    ):
        return first(function(text, *positions))
    raise Deoptimise


def call_on_anything(function: Function, value: Value) -> Results:
    """For a function that takes any one value and runs no Lua code, such as `type`."""
    return function(value)
