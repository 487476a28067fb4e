"""Tests of single values."""

from __future__ import annotations

from typing import Any, Final

from intopy.runtime.lua.core import values

# Compiled code looks up an imported name at each use, but not a constant.
TABLE: Final[Any] = values.Table
TRUE: Final = values.true
FALSE: Final = values.false


def lua_type(value: Any) -> str:
    if isinstance(value, str):
        return "string"
    if is_number(value):
        return "number"
    if value is TRUE or value is FALSE:
        return "boolean"
    return "table" if isinstance(value, TABLE) else values.type_name(value)


def is_number(value: object) -> bool:
    return type(value) is int or type(value) is float


def is_shared(value: object) -> bool:
    """Whether it is a scalar that typed code and Lua hold alike."""
    if type(value) is int:
        # Lua has a few more, which are slow to compare.
        return -(1 << 61) < value < 1 << 61
    if type(value) is str:
        return value.isascii()
    return value is None or type(value) is float
