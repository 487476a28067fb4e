"""What the parser's own code calls, for named varargs and `global` definitions.

Stored files depend on every public name here.
"""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.errors import fault
from intopy.runtime.lua.core.state import charge
from intopy.runtime.lua.core.values import Results, Table, Value
from intopy.runtime.lua.library.sequences import pack
from intopy.runtime.lua.tables.raw import raw_get

_LARGEST_COUNT: Final = 2**30 - 1
_STACK_SIZE: Final = 1_000_000
_VALUE_SIZE: Final = 8


def pack_varargs(*values: Value) -> Value:
    charge(len(values), len(values) * _VALUE_SIZE + 256)
    return pack(*values)


def unpack_varargs(table: Value = None, *_: Value) -> Results:
    assert isinstance(table, Table)
    count = raw_get(table, "n")
    if type(count) is not int or not 0 <= count <= _LARGEST_COUNT:
        raise fault("vararg table has no proper 'n'")
    if count > _STACK_SIZE:
        raise fault("stack overflow")
    charge(count, count * _VALUE_SIZE)
    values = tuple([raw_get(table, position + 1) for position in range(count)])
    return values[0] if count == 1 else values


def check_undefined(value: Value = None, name: Value = None, *_: Value) -> Results:
    if value is not None:
        raise fault(f"global '{name}' already defined")
    return ()
