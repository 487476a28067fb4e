"""The Python types that hold Scheme's values.

A character is a `str` of length one, a vector a `list`, and the unspecified value None.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from types import TracebackType
from typing import Final, TypeAlias, final

from intopy.runtime.scheme.tower import ExactComplex, Number, Ratio


class Nil(Enum):
    """An enumeration, so that a type checker follows `is NIL`."""

    NIL = "()"


NIL: Final = Nil.NIL


@final
class Pair:
    """Made by `cons`, since an `__init__` would double the cost."""

    __slots__ = ("car", "cdr")
    car: Value
    cdr: Value


class Symbol:
    """Those from `symbol` are the same object whenever their names are equal."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"symbol({self.name!r})"


@final
class String:
    """Holds a list from its first change until its text is next needed."""

    __slots__ = ("characters",)

    def __init__(self, text: str) -> None:
        self.characters: str | list[str] = text

    @property
    def text(self) -> str:
        if not isinstance(self.characters, str):
            self.characters = "".join(self.characters)
        return self.characters

    def changeable(self) -> list[str]:
        if isinstance(self.characters, str):
            self.characters = list(self.characters)
        return self.characters


class Opaque:
    """Any value that has no written form: a record, a port, a promise and so on."""

    __slots__ = ()


class Record(Opaque):
    __slots__ = ()


@final
class Box(Opaque):
    """A variable that closures share, made afresh in each iteration of a loop."""

    __slots__ = ("value",)
    value: Value


@final
class Values(Opaque):
    """Any number of results but one."""

    __slots__ = ("items",)

    def __init__(self, items: tuple[Value, ...]) -> None:
        self.items = items


@final
class EndOfFile(Opaque):
    __slots__ = ()


EOF: Final = EndOfFile()


@final
class ErrorObject(Opaque):
    __slots__ = ("message", "irritants", "kind", "traceback")

    def __init__(self, message: Value, irritants: Value, kind: str = "") -> None:
        self.message = message
        self.irritants = irritants
        self.kind = kind
        # Where a built-in procedure failed, which is no longer on the stack.
        self.traceback: TracebackType | None = None


Procedure: TypeAlias = Callable[..., "Value"]
Vector: TypeAlias = list["Value"]
Value: TypeAlias = (
    "Number | str | Pair | Nil | Symbol | String | Vector | bytearray | Procedure"
    " | Opaque | None"
)

NUMBER_TYPES: Final = frozenset({int, float, Ratio, complex, ExactComplex})


def unchain(value: Value) -> tuple[Vector, Value]:
    """The cars along a chain, and what ends it, which is a pair only for a cycle."""
    items: Vector = []
    mark: Value = None
    steps = 16
    while True:
        for _ in range(steps):
            if type(value) is not Pair or value is mark:
                return items, value
            items.append(value.car)
            value = value.cdr
        if type(value) is not Pair:
            return items, value
        items.append(value.car)
        mark, value = value, value.cdr
        steps *= 2


def type_name(kind: type[object]) -> str:
    """`HashTable` gives `hash-table`."""
    words = "".join(f"-{each}" if each.isupper() else each for each in kind.__name__)
    return words.strip("-").lower()
