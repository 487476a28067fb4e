"""What Python sees of an imported module. Data is copied as it crosses."""

from __future__ import annotations

import sys
from collections.abc import Callable
from fractions import Fraction
from functools import wraps
from typing import Final, final
from weakref import WeakKeyDictionary

from intopy.runtime.scheme.control import drive, restoring
from intopy.runtime.scheme.errors import SCHEME_ERRORS, condition_of
from intopy.runtime.scheme.program import error_location
from intopy.runtime.scheme.tower import ExactComplex, ratio
from intopy.runtime.scheme.values import (
    NIL,
    Nil,
    Opaque,
    Pair,
    Procedure,
    SchemeError,
    String,
    Symbol,
    Value,
    Values,
    cons,
    to_list,
    unchain,
)

_procedures: Final[WeakKeyDictionary[Callable[..., object], Procedure]] = (
    WeakKeyDictionary()
)


@final
class PythonObject(Opaque):
    """Anything that Scheme has no type for, which comes back as it went in."""

    __slots__ = ("held",)

    def __init__(self, held: object) -> None:
        self.held = held


def exported(procedure: Procedure) -> Callable[..., object]:
    @wraps(procedure, ("__module__", "__doc__"))
    def call(*arguments: object) -> object:
        given = list(map(from_python, arguments))
        try:
            with restoring():
                result = drive(lambda: procedure(*given))
        except SCHEME_ERRORS as exception:
            error = SchemeError(condition_of(exception))
            if place := error_location(exception):
                error.add_note(f"at {place}")
            raise error from None
        return to_python(result)

    call.__name__ = call.__qualname__ = procedure.__name__.lstrip("_")
    _procedures[call] = procedure
    return call


def variables(*pairs: tuple[str, str]) -> Callable[[str], object]:
    """A module's `__getattr__`. Each pair is an attribute, and the global it shows."""
    namespace, held = sys._getframe(1).f_globals, dict(pairs)

    def attribute(name: str) -> object:
        if name not in held:
            module = namespace["__name__"]
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return to_python(namespace[held[name]])

    return attribute


def to_python(value: Value) -> object:
    if type(value) is String:
        return value.text
    if type(value) is Pair or value is NIL:
        items, end = unchain(value)
        return list(map(to_python, items)) if end is NIL else value
    if isinstance(value, list | Values):
        return tuple(map(to_python, value if isinstance(value, list) else value.items))
    if type(value) is PythonObject:
        return value.held
    return exported(value) if callable(value) else value


def from_python(value: object) -> Value:
    if isinstance(value, str):
        return String(value)
    if isinstance(value, list):
        return to_list(list(map(from_python, value)))
    if isinstance(value, tuple):
        return list(map(from_python, value))
    if isinstance(value, dict):
        return to_list([cons(*map(from_python, item)) for item in value.items()])
    if isinstance(value, bytes | bytearray):
        return bytearray(value)
    if isinstance(value, Fraction):
        return ratio(value.numerator, value.denominator)
    if value is None or isinstance(value, bool | Pair | Nil | Symbol | String | Opaque):
        return value
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, complex | ExactComplex):
        return value
    if not callable(value):
        return PythonObject(value)
    if getattr(value, "__wrapped__", None) and value in _procedures:
        return _procedures[value]
    return lambda *arguments: from_python(value(*map(to_python, arguments)))
