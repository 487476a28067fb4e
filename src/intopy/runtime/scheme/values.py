"""Making Scheme's values, checking their types, and raising errors.

Generated code also imports the classes of `datatypes` from here.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Final, NoReturn, TypeVar

from intopy.runtime.scheme.datatypes import (
    EOF,
    NIL,
    NUMBER_TYPES,
    Box,
    ErrorObject,
    Nil,
    Opaque,
    Pair,
    Procedure,
    Record,
    String,
    Symbol,
    Value,
    Values,
    Vector,
    type_name,
    unchain,
)
from intopy.runtime.scheme.tower import Number, Ratio, Real

__all__ = [
    "Box",
    "EOF",
    "ErrorObject",
    "NIL",
    "NUMBER_TYPES",
    "Nil",
    "Number",
    "Opaque",
    "Pair",
    "Procedure",
    "Ratio",
    "Real",
    "Record",
    "String",
    "Symbol",
    "Value",
    "Values",
    "Vector",
    "type_name",
    "unchain",
]


class SchemeError(Exception):
    """A raised object that no handler has taken yet."""

    def __init__(self, payload: Value) -> None:
        super().__init__()
        self.payload = payload

    def __str__(self) -> str:
        from intopy.runtime.scheme.printer import describe

        return describe(self.payload)


Instance = TypeVar("Instance", bound=Opaque)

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


def span(size: int, start: Value, end: Value) -> slice:
    """The optional bounds that many procedures take."""
    first, last = as_index(start), size if end is None else as_index(end)
    if not first <= last <= size:
        fail("range out of bounds:", first, last)
    return slice(first, last)


def steps_until(start: int, stop: int) -> Iterable[int]:
    """The values of a loop that ends on `=`, which is endless if it starts past it."""
    return range(start, stop) if start <= stop else count(start)


def characters_to_string(characters: Iterable[Value]) -> String:
    return String("".join(map(as_char, characters)))
