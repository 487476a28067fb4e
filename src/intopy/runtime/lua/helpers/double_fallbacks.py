"""The slow paths of `fallbacks` that differ where every number is a double."""

from __future__ import annotations

from intopy.runtime.lua.core.values import Function, Results, Value
from intopy.runtime.lua.operations.deoptimisation import POISON, Deoptimise, Poison
from intopy.runtime.lua.operations.double_operators import modulo
from intopy.runtime.typed_lua.doubles import INTEGER_BITS


def round_or_poison(result: float | Poison, *parts: float | Poison) -> float | Poison:
    """Lua's value of a fused expression, from Python's value of it and of its parts."""
    for part in parts:
        if type(part) is int and part.bit_length() > 53:
            return POISON
    if type(result) is int and result.bit_length() > INTEGER_BITS:
        return float(result)
    return result


def round_or_deoptimise(result: float | Poison, *parts: float | Poison) -> float:
    if parts or type(result) is not float:
        result = round_or_poison(result, *parts)
    if isinstance(result, Poison):
        raise Deoptimise
    return result


def call_on_numbers(function: Function, *numbers: Value) -> Results:
    """For a function of `bit` or `bit32` that takes any numbers."""
    for number in numbers:
        if type(number) is not int and type(number) is not float:
            raise Deoptimise
    return function(*numbers)


def remainder(left: Value, right: Value) -> Value:
    if isinstance(left, (float, int)) and isinstance(right, (int, float)):
        return modulo(left, right)
    raise Deoptimise
