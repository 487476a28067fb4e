"""Static types: what mypy can see of a value, which may be less than is proven of it.

A static type is a set of kinds, or `NATIVE_BOOL`. Each native form is a kind too.
"""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.forms import FORMS
from intopy.languages.lua.types.lattice import (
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
    Type,
)

# Python's own `bool`.
NATIVE_BOOL: Final = 1 << 16
_MAX_UNION: Final = 3
# The helpers that give a value a static type. To mypy, `float` is any number.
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


def static_for(proven: Type, is_unboxed: bool = False) -> int:
    """The one Python class, or that or None, that holds all values of a type."""
    if proven.is_only(BOOLEAN):
        return NATIVE_BOOL if is_unboxed else BOOLEAN
    kinds = widened(proven.kinds)
    return kinds if kinds in NARROWERS or kinds & FORMS else ANY_KIND


def of_parameter(signature: ir.Signature, position: int) -> int:
    if position >= len(signature.parameters):
        return ANY_KIND
    return static_for(signature.parameters[position], True)


def of_result(signature: ir.Signature, position: int) -> int:
    """That of a function's single result, or of one in its tuple."""
    if signature.packing == "single" or signature.lists_results:
        return static_for(signature.results.at(position), signature.is_unboxed)
    return ANY_KIND


def widened(kinds: int) -> int:
    """To mypy, `true` is no type of its own, and `float` includes `int`."""
    return (
        kinds | (BOOLEAN if kinds & BOOLEAN else 0) | (NUMBER if kinds & FLOAT else 0)
    )


def boxed(static: int) -> int:
    return BOOLEAN if static == NATIVE_BOOL else static


def fits(static: int, wanted: int) -> bool:
    return wanted == ANY_KIND or not static & ~wanted


def is_optional(static: int) -> bool:
    """Whether mypy needs a test for None to narrow it, whatever is proven."""
    return bool(static & NIL) and static != ANY_KIND


def is_shown(static: int) -> bool:
    """Whether a static type is written out, rather than as `Value`."""
    if static == NATIVE_BOOL:
        return True
    members = static & ~BOOLEAN & ~(INTEGER if static & FLOAT else 0)
    count = members.bit_count() + bool(static & BOOLEAN)
    return 0 < count <= _MAX_UNION and not static & (THREAD | USERDATA)


def has_python_truth(proven: Type) -> bool:
    """Python and Lua disagree only on 0 and the empty string."""
    return proven.is_only(NIL | BOOLEAN | TABLE | FUNCTION)
