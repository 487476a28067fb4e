"""The types that annotations can name. Terms compare by value."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final, Literal, TypeAlias, assert_never

PrimitiveName: TypeAlias = Literal[
    "any",
    "nil",
    "boolean",
    "integer",
    "number",
    "string",
    "table",
    "function",
    "thread",
    "userdata",
]


@dataclass(frozen=True, slots=True)
class Unknown:
    """Not stated, or not understood."""


@dataclass(frozen=True, slots=True)
class Primitive:
    name: PrimitiveName


@dataclass(frozen=True, slots=True)
class Constant:
    """A literal type. Booleans have their own class, since Python's equal 0 and 1."""

    value: int | str


@dataclass(frozen=True, slots=True)
class Truth:
    value: bool


@dataclass(frozen=True, slots=True)
class Named:
    """A class, an alias or an enumeration, which another file may declare."""

    name: str
    arguments: tuple[Term, ...] = ()


@dataclass(frozen=True, slots=True)
class Generic:
    """A name that `@generic` introduces."""

    name: str


@dataclass(frozen=True, slots=True)
class Union:
    """At least two different members, none a union. Build one with `union`."""

    members: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Array:
    item: Term


@dataclass(frozen=True, slots=True)
class Map:
    key: Term
    value: Term


@dataclass(frozen=True, slots=True)
class Tuple:
    items: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Record:
    """A table literal, as pairs of key and value. A field's name is a `Constant`."""

    fields: tuple[tuple[Term, Term], ...]


@dataclass(frozen=True, slots=True)
class Function:
    """A vararg parameter is named "...". `results` is None where it isn't stated."""

    parameters: tuple[tuple[str, Term], ...]
    results: tuple[Term, ...] | None


Term: TypeAlias = (
    Unknown
    | Primitive
    | Constant
    | Truth
    | Named
    | Generic
    | Union
    | Array
    | Map
    | Tuple
    | Record
    | Function
)

UNKNOWN: Final = Unknown()
NIL: Final = Primitive("nil")


def alternatives(term: Term) -> tuple[Term, ...]:
    return term.members if isinstance(term, Union) else (term,)


def union(terms: Iterable[Term]) -> Term:
    members = tuple(dict.fromkeys(each for t in terms for each in alternatives(t)))
    if not members or UNKNOWN in members:
        return UNKNOWN
    return members[0] if len(members) == 1 else Union(members)


def optional(term: Term) -> Term:
    return union((term, NIL))


def spell(term: Term) -> str:
    """The term in LuaLS's notation."""
    match term:
        case Unknown():
            return "unknown"
        case Primitive() | Generic():
            return term.name
        case Constant(value=value):
            return f'"{value}"' if isinstance(value, str) else str(value)
        case Truth():
            return "true" if term.value else "false"
        case Named():
            return term.name + (f"<{_list(term.arguments)}>" if term.arguments else "")
        case Union():
            return "|".join(map(_enclosed, term.members))
        case Array():
            return _enclosed(term.item) + "[]"
        case Map():
            return f"table<{_list((term.key, term.value))}>"
        case Tuple():
            return f"[{_list(term.items)}]"
        case Record():
            fields = (f"[{spell(key)}]: {spell(value)}" for key, value in term.fields)
            return "{" + ", ".join(fields) + "}"
        case Function():
            listed = ", ".join(f"{name}: {spell(t)}" for name, t in term.parameters)
            results = f": {_list(term.results)}" if term.results else ""
            return f"fun({listed}){results}"
        case _:
            assert_never(term)


def _list(terms: tuple[Term, ...]) -> str:
    return ", ".join(map(spell, terms))


def _enclosed(term: Term) -> str:
    return f"({spell(term)})" if isinstance(term, Union | Function) else spell(term)
