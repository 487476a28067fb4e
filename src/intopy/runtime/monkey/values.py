"""Monkey's values, which are Python's own wherever those behave the same."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import Final, TypeAlias, TypeVar


class MonkeyError(Exception):
    """A run-time error, which ends a Monkey program."""


class Quote:
    """Quoted code, which a running program can only print or put in more code."""

    def __init__(self, text: str = "") -> None:
        self._text = text

    @property
    def text(self) -> str:
        return self._text


class BooleanKey:
    """Stands for a boolean in a hash, since Python takes `True` and 1 for one key."""

    __slots__ = ("value",)

    def __init__(self, value: bool) -> None:
        self.value = value

    def __repr__(self) -> str:
        return f"key({self.value})"


class Unbound:
    """What a variable holds until a `let` has bound it."""


Key: TypeAlias = int | str | BooleanKey
Array: TypeAlias = list["Value"]
Hash: TypeAlias = dict[Key, "Value"]
Function: TypeAlias = Callable[..., "Value"]
# Only lists and dicts occur, but these are covariant, so a `list[int]` is a `Value`.
Container: TypeAlias = Sequence["Value"] | Mapping[Key, "Value"]
Value: TypeAlias = int | str | None | Container | Function | Quote

Defined = TypeVar("Defined", bound=Function)

UNBOUND: Final = Unbound()
BOOLEAN_KEYS: Final = BooleanKey(False), BooleanKey(True)
BUILTINS: Final[dict[str, Function]] = {}

_TYPE_NAMES: Final[dict[type, str]] = {
    int: "INTEGER",
    bool: "BOOLEAN",
    str: "STRING",
    type(None): "NULL",
    list: "ARRAY",
    dict: "HASH",
    FunctionType: "FUNCTION",
}


def type_name(value: Value) -> str:
    if value in BUILTINS.values():
        return "BUILTIN"
    if isinstance(value, Quote):
        return "QUOTE"
    return _TYPE_NAMES.get(type(value), type(value).__name__)


def shown_as(text: str) -> Callable[[Defined], Defined]:
    """Says what `puts` prints for a function."""

    def note(function: Defined) -> Defined:
        function.__doc__ = text
        return function

    return note


def inspect(value: Value) -> str:
    """What `puts` prints. No depth of nesting is too much for it."""
    parts: list[str] = []
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            parts.append("[")
            pending.append("]")
            for element in reversed(item):
                pending += (element, ", ")
            del pending[len(pending) - bool(item) :]
        elif isinstance(item, dict):
            parts.append("{")
            pending.append("}")
            for key, element in reversed(item.items()):
                shown = key.value if isinstance(key, BooleanKey) else key
                pending += (element, ": ", shown, ", ")
            del pending[len(pending) - bool(item) :]
        else:
            parts.append(_inspect_atom(item))
    return "".join(parts)


def _inspect_atom(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (str, int)):
        return str(value)
    if value is None:
        return "null"
    if isinstance(value, Quote):
        return f"QUOTE({value.text})"
    if type_name(value) == "BUILTIN":
        return "builtin function"
    return (value.__doc__ if callable(value) else None) or repr(value)
