"""How Scheme's values are held, and the checks that narrow one to a type.

A character is a `str` of length one, a vector a `list`, and the unspecified value None.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from itertools import count
from types import TracebackType
from typing import Final, NoReturn, TypeAlias, TypeVar, final

from intopy.runtime.scheme.tower import ExactComplex, Number, Ratio, Real

__all__ = ["Number", "Ratio", "Real"]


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
    """A variable that closures share, made afresh on each turn of a loop."""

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


class SchemeError(Exception):
    """A raised object that no handler has taken yet."""

    def __init__(self, payload: Value) -> None:
        super().__init__()
        self.payload = payload

    def __str__(self) -> str:
        from intopy.runtime.scheme.printer import describe

        return describe(self.payload)


Procedure: TypeAlias = Callable[..., "Value"]
Vector: TypeAlias = list["Value"]
Value: TypeAlias = (
    "Number | str | Pair | Nil | Symbol | String | Vector | bytearray | Procedure"
    " | Opaque | None"
)
Instance = TypeVar("Instance", bound=Opaque)

NUMBER_TYPES: Final = frozenset({int, float, Ratio, complex, ExactComplex})
_symbols: Final[dict[str, Symbol]] = {}


def symbol(name: str) -> Symbol:
    return _symbols.get(name) or _symbols.setdefault(name, Symbol(name))


def cons(car: Value, cdr: Value) -> Pair:
    pair = Pair()
    pair.car = car
    pair.cdr = cdr
    return pair


def chain(items: Sequence[Value], tail: Value) -> Value:
    """The items, consed in order onto a tail."""
    for item in reversed(items):
        pair = Pair()
        pair.car = item
        pair.cdr = tail
        tail = pair
    return tail


def to_list(items: Sequence[Value]) -> Pair | Nil:
    return chain(items, NIL)  # type: ignore[return-value]  # since the tail is a list


def unchain(value: Value) -> tuple[Vector, Value]:
    """The cars along a chain, and what ends it, which is a pair only for a circle."""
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


def elements(value: Value) -> Vector:
    items, end = unchain(value)
    return items if end is NIL else expected("a list", value)


def fail(message: str, *irritants: Value, kind: str = "") -> NoReturn:
    raise SchemeError(ErrorObject(String(message), to_list(irritants), kind))


def expected(what: str, value: Value) -> NoReturn:
    fail(f"expected {what}, got", value)


def unbound(name: str) -> NoReturn:
    fail("unbound variable:", symbol(name))


def as_pair(value: Value) -> Pair:
    return value if type(value) is Pair else expected("a pair", value)


def as_number(value: Value) -> Number:
    if type(value) is int:
        return value
    if type(value) in NUMBER_TYPES:
        return value  # type: ignore[return-value]  # isinstance would admit booleans
    expected("a number", value)


def as_real(value: Value) -> Real:
    if type(value) is int or type(value) is float or type(value) is Ratio:
        return value
    expected("a real number", value)


def as_int(value: Value) -> int:
    return value if type(value) is int else expected("an exact integer", value)


def as_index(value: Value) -> int:
    if type(value) is int and value >= 0:
        return value
    expected("an exact non-negative integer", value)


def as_char(value: Value) -> str:
    return value if type(value) is str else expected("a character", value)


def as_string(value: Value) -> String:
    return value if type(value) is String else expected("a string", value)


def as_text(value: Value) -> str:
    return value.text if type(value) is String else expected("a string", value)


def as_vector(value: Value) -> Vector:
    return value if type(value) is list else expected("a vector", value)


def as_bytevector(value: Value) -> bytearray:
    return value if type(value) is bytearray else expected("a bytevector", value)


def as_procedure(value: Value) -> Procedure:
    """Python's own error for a call, so that optimised code can do without this."""
    if callable(value):
        return value
    raise TypeError(f"'{type(value).__name__}' object is not callable")


def as_instance(value: Value, kind: type[Instance]) -> Instance:
    if isinstance(value, kind):
        return value
    expected(f"a value of type {type_name(kind)}", value)


def type_name(kind: type[object]) -> str:
    """`HashTable` gives `hash-table`."""
    words = "".join(f"-{each}" if each.isupper() else each for each in kind.__name__)
    return words.strip("-").lower()


def span(size: int, start: Value, end: Value) -> slice:
    """The optional bounds that many procedures take."""
    first, last = as_index(start), size if end is None else as_index(end)
    if not first <= last <= size:
        fail("range out of bounds:", first, last)
    return slice(first, last)


def steps_until(start: int, stop: int) -> Iterable[int]:
    """A count that starts past its stop never meets it."""
    return range(start, stop) if start <= stop else count(start)


def characters_to_string(characters: Iterable[Value]) -> String:
    return String("".join(map(as_char, characters)))
