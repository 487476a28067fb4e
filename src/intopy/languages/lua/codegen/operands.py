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
    FUNCTION,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
    THREAD,
    USERDATA,
    Results,
    Type,
)

# A static type is a set of kinds, or this for Python's own `bool`.
NATIVE_BOOL: Final = 1 << 16
_MAX_UNION: Final = 3
# To mypy, `float` is any number.
NARROWERS: Final = {
    INTEGER: "as_integer",
    NUMBER: "as_number",
    STRING: "as_string",
    TABLE: "as_table",
    FUNCTION: "callee",
    NIL | INTEGER: "as_optional_integer",
    NIL | NUMBER: "as_optional_number",
    NIL | STRING: "as_optional_string",
    NIL | TABLE: "as_optional_table",
    NIL | FUNCTION: "as_optional_function",
    NIL | BOOLEAN: "as_optional_boolean",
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
    # It is an arithmetic helper's call, which sees to any nil on its way to a field.
    announces_nil: bool = False


# How Python holds a list of values: one bare, a tuple, or whichever the count needs.
Shape: TypeAlias = Literal["single", "tuple", "results"]


@dataclass(slots=True)
class Many:
    """The values of a call or of `...`."""

    operand: Operand
    shape: Shape
    results: Results
    # For a tuple, the static type at each position, if mypy knows them.
    statics: tuple[int, ...] = ()

    def static_at(self, position: int) -> int:
        return self.statics[position] if position < len(self.statics) else ANY_KIND


def static_for(proven: Type, is_annotated: bool = False) -> int:
    """The one Python class that holds all values of a type, or else any value.

    Annotations also show a class that may be None.
    """
    kinds = proven.kinds
    if proven.is_only(BOOLEAN):
        return NATIVE_BOOL
    if not is_annotated and kinds & (NIL | FUNCTION):
        return ANY_KIND
    kinds = widened(kinds)
    return kinds if kinds in NARROWERS else ANY_KIND


def widened(kinds: int) -> int:
    """To mypy, `true` is no type of its own, and `float` includes `int`."""
    return (
        kinds | (BOOLEAN if kinds & BOOLEAN else 0) | (NUMBER if kinds & FLOAT else 0)
    )


def as_lua_static(static: int) -> int:
    return BOOLEAN if static == NATIVE_BOOL else static


def fits(static: int, wanted: int) -> bool:
    return (
        wanted == ANY_KIND
        or not (static if wanted == NATIVE_BOOL else as_lua_static(static)) & ~wanted
    )


def is_shown(static: int) -> bool:
    """Whether a static type is written out, rather than as `Value`."""
    if static == NATIVE_BOOL:
        return True
    members = static & ~BOOLEAN & ~(INTEGER if static & FLOAT else 0)
    count = members.bit_count() + bool(static & BOOLEAN)
    return 0 < count <= _MAX_UNION and not static & (THREAD | USERDATA)
