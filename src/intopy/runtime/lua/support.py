"""Small things that generated code needs for Python's sake rather than Lua's."""

from __future__ import annotations

from functools import cache
from typing import Generic, TypeVar

from intopy.runtime.lua.values import Table, Value, from_text

Held = TypeVar("Held")


class Cell(Generic[Held]):
    """A variable that is fresh on each turn of a loop, and shared with closures."""

    __slots__ = ("value", "__weakref__")

    def __init__(self, value: Held) -> None:
        self.value = value


@cache
def encoded(literal: str) -> str:
    """The Lua string for a literal that is not ASCII."""
    return from_text(literal)


# Each of these tells a type checker what inference has proven.


def as_integer(value: Value) -> int:
    assert type(value) is int
    return value


def as_number(value: Value) -> float:
    assert isinstance(value, (float, int))
    return value


def as_string(value: Value) -> str:
    assert type(value) is str
    return value


def as_table(value: Value) -> Table:
    assert isinstance(value, Table)
    return value
