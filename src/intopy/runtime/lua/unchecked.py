"""What an attempt falls back on: each gives Lua's result or refuses, with no effect."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import Final, TypeAlias

from intopy.runtime.lua.classes import Unsure, inherited_from_tables
from intopy.runtime.lua.operators import (
    at_least,
    at_most,
    floor_divide,
    greater,
    less,
    modulo,
)
from intopy.runtime.lua.refusals import Refusal, refuse_in_attempt
from intopy.runtime.lua.tables import raw_get
from intopy.runtime.lua.values import Function, Results, Table, Value, wrap

Order: TypeAlias = Callable[[Value, Value], bool]

_NUMBERS: Final = frozenset({int, float})
UNSURE: Final = Unsure()


def exact(result: float | Unsure, *parts: float | Unsure) -> float | Unsure:
    """Lua's value of a formula, from Python's value of it and of its inner parts."""
    if type(result) is int:
        return result if result.bit_length() < 64 else wrap(result)
    for part in parts:
        if type(part) is int and part.bit_length() > 63:
            return UNSURE
    return result


def sure(result: float | Unsure, *parts: float | Unsure) -> float:
    if parts or type(result) is not float:
        result = exact(result, *parts)
    if isinstance(result, Unsure):
        raise Refusal
    return result


def remainder(left: Value, right: Value) -> Value:
    if type(left) in _NUMBERS and type(right) in _NUMBERS and right:
        return modulo(left, right)
    raise Refusal


def quotient(left: Value, right: Value) -> Value:
    if type(left) in _NUMBERS and type(right) in _NUMBERS and right:
        return floor_divide(left, right)
    raise Refusal


def peek(table: Table, key: Value) -> Value:
    value = raw_get(table, key)
    if value is not None or table.meta_ is None:
        return value
    found = inherited_from_tables(table, key)
    if isinstance(found, Unsure):
        raise Refusal
    return found


def of_number(function: Function, number: Value) -> Results:
    """For a function of `math` that takes any one number."""
    if type(number) in _NUMBERS:
        return function(number)
    raise Refusal


def of_text(function: Function, text: Value, *positions: Value) -> Results:
    """For a function of `string` that takes any integers as positions."""
    if type(text) is str and type(positions[0]) is int is type(positions[-1]):
        result = function(text, *positions)
        if type(result) is not tuple:
            return result
    raise Refusal


def _install_operators() -> None:
    """Arithmetic on a table gives `UNSURE`, which is quicker than an exception."""
    # Neither binds nor makes a frame, and ignores any operand.
    unsure = staticmethod(partial(next, repeat(UNSURE)))
    never = staticmethod(partial(next, repeat(False)))
    for kind in (Table, Unsure):
        for name in ("add", "sub", "mul", "truediv"):
            type.__setattr__(kind, f"__{name}__", unsure)
            type.__setattr__(kind, f"__r{name}__", unsure)
        for name in ("pos", "neg"):
            type.__setattr__(kind, f"__{name}__", unsure)
    # Only `table += suffix(...)` adds in place, and the suffix has the answer.
    type.__setattr__(Table, "__iadd__", lambda table, ending: ending.__radd__(table))
    orders = {"lt": less, "le": at_most, "gt": greater, "ge": at_least}
    for name, order in orders.items():
        type.__setattr__(Table, f"__{name}__", _refusable(order))
        type.__setattr__(Unsure, f"__{name}__", never)


def _refusable(order: Order) -> Order:
    def compare(left: Value, right: Value) -> bool:
        refuse_in_attempt()
        return order(left, right)

    return compare


_install_operators()
