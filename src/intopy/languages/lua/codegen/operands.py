"""Lowered expressions, with what is proven of them and what mypy can see."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_KIND,
    BOOLEAN,
    FLOAT,
    INTEGER,
    NUMBER,
    STRING,
    TABLE,
    Results,
    Type,
)

# A static type is a set of kinds, or this for Python's own `bool`.
NATIVE_BOOL: Final = 1 << 16
# To mypy, `float` is any number.
NARROWERS: Final = {
    INTEGER: "as_integer",
    NUMBER: "as_number",
    STRING: "as_string",
    TABLE: "as_table",
}


@dataclass(slots=True)
class Operand:
    node: ast.expr
    type: Type = ANY
    static: int = ANY_KIND
    # It can't fail, and runs none of the program's code.
    is_pure: bool = False
    # It is a constant, or a variable that nothing in this statement can change.
    is_stable: bool = False


# How Python holds a list of values: one bare, a tuple, or whichever the count needs.
Shape: TypeAlias = Literal["single", "tuple", "results"]


@dataclass(slots=True)
class Many:
    """The values of a call or of `...`."""

    operand: Operand
    shape: Shape
    results: Results


def static_for(proven: Type) -> int:
    """The one Python class that holds all values of a type, or else any value."""
    kinds = proven.kinds
    if proven.is_only(BOOLEAN):
        return NATIVE_BOOL
    if kinds == FLOAT:
        return NUMBER
    return kinds if kinds in NARROWERS else ANY_KIND


def as_lua_static(static: int) -> int:
    return BOOLEAN if static == NATIVE_BOOL else static


def fits(static: int, wanted: int) -> bool:
    return wanted == ANY_KIND or not static & ~wanted
