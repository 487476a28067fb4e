"""Checks that tell mypy what a port relies on. Each raises where Lua would."""

from __future__ import annotations

from collections.abc import Callable
from types import UnionType
from typing import TYPE_CHECKING, Generic, Literal, NoReturn, TypeVar

from intopy.runtime.typed_lua.numerals import format_number
from intopy.runtime.typed_lua.public_errors import PortError

if TYPE_CHECKING:
    from typing_extensions import TypeForm

T = TypeVar("T")


class Cell(Generic[T]):
    """A variable that is fresh in each iteration, and shared with closures."""

    __slots__ = ("value",)

    def __init__(self, *value: T) -> None:
        if value:
            self.value = value[0]


def present(value: T | None) -> T:
    if value is None:
        raise PortError("expected a value, got nil")
    return value


def true_value(value: T | Literal[False] | None) -> T:
    if value is None or value is False:
        raise PortError("expected a value, got nil or false")
    return value


def narrow(value: object, kind: TypeForm[T]) -> T:
    """For a class or a union of classes. A float may be an int, but no bool is."""
    if type(value) is kind or _is_of(value, kind):
        return value  # type: ignore[return-value]
    raise PortError(f"expected {kind}, got {type(value).__name__}")


def _is_of(value: object, kind: object) -> bool:
    assert isinstance(kind, (type, UnionType))
    if type(value) is int:
        return isinstance(value, kind) or isinstance(0.0, kind)
    return type(value) is not bool and isinstance(value, kind)


def non_scalar(value: T | bool | int | float | str | None) -> T:
    if value is None or isinstance(value, (int, float, str)):
        raise PortError(f"expected a table, got {type_name(value)}")
    return value


def non_boolean(value: T | bool) -> T:
    if isinstance(value, bool):
        raise PortError("expected any value but a boolean")
    return value


def unreachable() -> NoReturn:
    raise PortError("reached code that the port's types rule out")


def show(value: object) -> str:
    """`tostring`, for a scalar, a container, or an instance of a class."""
    if value is None or isinstance(value, bool):
        return "nil" if value is None else "true" if value else "false"
    if isinstance(value, (int, float)):
        return format_number(value)
    if type(value).__str__ is object.__str__:
        return f"table: 0x{id(value):014x}"
    return str(value)


def show_with(format_float: Callable[[float], str], value: object) -> str:
    """`show`, for a version of Lua that has its own text for a float."""
    return format_float(value) if isinstance(value, float) else show(value)


def type_name(value: object) -> str:
    """`type`, for a value that is not a function."""
    if value is None or isinstance(value, bool):
        return "nil" if value is None else "boolean"
    if isinstance(value, (int, float)):
        return "number"
    return "string" if isinstance(value, str) else "table"
