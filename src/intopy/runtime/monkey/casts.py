"""Unchecked casts, which tell a type checker what inference has proved."""

from __future__ import annotations

from typing import TypeVar

from intopy.runtime.monkey.values import Array, Function, Hash, Value

Wanted = TypeVar("Wanted")

# Each takes what is known to be of its type, so a check would be wasted time.


def proven(value: Value) -> Wanted:  # type: ignore[type-var]
    """Casts to whatever type the context expects."""
    return value  # type: ignore[return-value]


def as_int(value: Value) -> int:
    return value  # type: ignore[return-value]


def as_bool(value: Value) -> bool:
    return value  # type: ignore[return-value]


def as_str(value: Value) -> str:
    return value  # type: ignore[return-value]


def as_array(value: Value) -> Array:
    return value  # type: ignore[return-value]


def as_hash(value: Value) -> Hash:
    return value  # type: ignore[return-value]


def as_function(value: Value) -> Function:
    return value  # type: ignore[return-value]
