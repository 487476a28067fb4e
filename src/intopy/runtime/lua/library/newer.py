"""The functions that only Lua 5.5 has."""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.errors import throw
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.values import Table, Value
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_integer,
)
from intopy.runtime.lua.tables.constructors import new_table

_C_INT: Final = range(2**31)
_MOST_FIELDS: Final = 2**30


@builtin
def create_table(items: Value = MISSING, fields: Value = None, *_: Value) -> Table:
    """Tables grow as they are filled, so the sizes are only checked."""
    sizes = check_integer(items, 1), 0 if fields is None else check_integer(fields, 2)
    for position, size in enumerate(sizes, 1):
        if size not in _C_INT:
            raise argument_error(position, "out of range")
    if sizes[1] > _MOST_FIELDS:
        raise throw("table overflow")
    return new_table()
