"""Small things that generated code needs for Python's sake rather than Lua's."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import lru_cache
from typing import Final, Generic, TypeVar, cast

from intopy.runtime.lua.core.values import Boolean, Function, Table, Value, from_text
from intopy.runtime.lua.operations.indexing import store
from intopy.runtime.lua.operations.operators import concat, subtract

Held = TypeVar("Held")
Defined = TypeVar("Defined", bound=Function)


class Cell(Generic[Held]):
    """A variable that is fresh in each iteration, and shared with closures."""

    __slots__ = ("value", "__weakref__")

    def __init__(self, value: Held) -> None:
        self.value = value


@lru_cache(maxsize=4096)
def encoded(literal: str) -> str:
    """The Lua string for a literal that is not ASCII."""
    return from_text(literal)


def stored_in(table: Value, key: str) -> Callable[[Defined], Defined]:
    """The decorator for `function table.key()`."""

    def store_function(function: Defined) -> Defined:
        store(table, key, function)
        return function

    return store_function


def equal(left: Value, right: Value) -> bool:
    """`==`, where a type checker would object that the two can never be equal."""
    return left == right


def subtract_zero(value: Value) -> Value:
    """Lua subtracts a small constant by adding its opposite, so -0.0 loses its sign."""
    return value + 0.0 if type(value) is float else subtract(value, 0)


class Suffix:
    """Adding it to a value gives the result of a concatenation that is already done."""

    __slots__ = ("_whole",)

    def __init__(self, whole: Value) -> None:
        self._whole = whole

    def __radd__(self, start: Value) -> Value:
        return self._whole


def suffix(start: Value, *rest: Value) -> Suffix:
    """For `s += suffix(s, x)`, which is `s = s .. x` without copying a string `s`."""
    if type(start) is str:
        for part in rest:
            if type(part) not in (str, int, float):
                break
        else:
            return concat(*rest)  # type: ignore[return-value]  # it adds as a Suffix does
    return Suffix(concat(start, *rest))


# Each of these tells a type checker what inference has proven.

# These two give a number back as it is, and run no Python code.
as_integer: Final = cast(Callable[[Value], int], operator.index)
as_number: Final = cast(Callable[[Value], float], operator.pos)


def as_string(value: Value) -> str:
    assert type(value) is str
    return value


def as_table(value: Value) -> Table:
    assert isinstance(value, Table)
    return value


def as_optional_integer(value: Value) -> int | None:
    assert value is None or type(value) is int
    return value


def as_optional_number(value: Value) -> float | None:
    assert value is None or isinstance(value, (float, int))
    return value


def as_optional_string(value: Value) -> str | None:
    assert value is None or type(value) is str
    return value


def as_optional_table(value: Value) -> Table | None:
    assert value is None or isinstance(value, Table)
    return value


def as_optional_function(value: Value) -> Function | None:
    assert value is None or callable(value)
    return value


def as_optional_boolean(value: Value) -> Boolean | None:
    assert value is None or type(value) is Boolean
    return value
