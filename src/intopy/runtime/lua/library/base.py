"""The basic functions on values, metatables and raw contents."""

from __future__ import annotations

from intopy.runtime.lua.collector.pacing import note_metatable
from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import charge, current_state, metatable_of
from intopy.runtime.lua.core.values import (
    NO_ENTRIES,
    Boolean,
    Results,
    Table,
    Value,
    false,
    name_of_class,
    true,
    type_name,
)
from intopy.runtime.lua.loader.sources import running_globals
from intopy.runtime.lua.metatables.setting import own_metatable, set_metatable
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    as_c_int,
    check_any,
    check_integer,
    check_string,
    check_table,
    text_is_plain,
    to_string,
    type_error,
)
from intopy.runtime.lua.operations.calls import call
from intopy.runtime.lua.operations.operators import raw_equal
from intopy.runtime.lua.operations.protection import barrier
from intopy.runtime.lua.streams.standard_streams import write_output
from intopy.runtime.lua.tables.raw import (
    RESERVED,
    check_unreserved,
    raw_get,
    raw_length,
    raw_set,
)
from intopy.runtime.typed_lua.numerals import parse_in_base, parse_number

__all__ = [
    "getmetatable",
    "rawequal",
    "rawget",
    "rawlen",
    "rawset",
    "select",
    "setmetatable",
    "tonumber",
    "tostring",
]


@builtin
def lua_print(*values: Value) -> tuple[()]:
    if len(values) == 1 and type(only := values[0]) is str and text_is_plain():
        write_output(only + "\n")
        return ()
    line = ""
    separator = ""
    for value in values:
        if line and not isinstance(value, (str, int, float)):
            # Its `__tostring` may print, or fail.
            write_output(line)
            line = ""
        line += separator + to_string(value)
        separator = "\t"
    write_output(line + "\n")
    return ()


@builtin
def print_by_tostring(*values: Value) -> tuple[()]:
    """The `print` of Lua 5.3 and earlier, which calls the global `tostring`."""
    convert = running_globals()["tostring"]
    are_plain = all(isinstance(value, (str, int, float)) for value in values)
    if are_plain and convert is tostring and text_is_plain():
        line = "\t".join(map(to_string, values))
        if "\0" not in line:
            write_output(line + "\n")
            return ()
    for position, value in enumerate(values):
        with barrier():
            text = call(convert, value)
        if not isinstance(text, (str, int, float)):
            raise library_error("'tostring' must return a string to 'print'")
        text = check_string(text, 1)
        if not current_state().version.prints_zeros:
            text = text.partition("\0")[0]
        write_output("\t" * (position > 0) + text)
    write_output("\n")
    return ()


@builtin
def lua_type(value: Value = MISSING, *_: Value) -> str:
    return name_of_class(type(value)) or (
        "table" if isinstance(value, Table) else type_name(check_any(value, 1))
    )


@builtin
def tostring(value: Value = MISSING, *_: Value) -> str:
    if type(value) is int:
        if "number" not in current_state().type_metatables:
            return f"{value}"
    elif type(value) is str:
        if text_is_plain():
            return value
    elif type(value) is float:
        if "number" not in (state := current_state()).type_metatables:
            return state.version.format_number(value)
    elif value is None:
        if "nil" not in current_state().type_metatables:
            return "nil"
    elif type(value) is Boolean:
        if "boolean" not in current_state().type_metatables:
            return "true" if value is true else "false"
    elif value is MISSING:
        check_any(value, 1)
    return to_string(value, True)


@builtin
def tonumber(
    value: Value = MISSING, base: Value = None, *_: Value
) -> int | float | None:
    if base is None:
        if type(value) is str:
            return parse_number(value)
        if isinstance(value, (int, float)):
            return value
        check_any(value, 1)
        return None
    radix = base if type(base) is int else check_integer(base, 2)
    if type(value) is not str:
        raise type_error(1, "string", value)
    if not 2 <= radix <= 36:
        raise argument_error(2, "base out of range")
    return parse_in_base(value, radix, charge)


@builtin
def select(selector: Value = MISSING, *values: Value) -> Results:
    if type(selector) is not int:
        if type(selector) is str and selector.startswith("#"):
            return len(values)
        selector = check_integer(selector, 1)
    if 0 < selector < 0x3FFF_FFFF or (selector := as_c_int(selector)) > 0:
        chosen = values[selector - 1 :]
    elif 0 < -selector <= len(values):
        chosen = values[selector:]
    else:
        raise argument_error(1, "index out of range")
    return chosen[0] if len(chosen) == 1 else chosen


@builtin
def getmetatable(value: Value = MISSING, *_: Value) -> Value:
    if isinstance(value, Table):
        metatable = own_metatable(value)
    else:
        metatable = metatable_of(check_any(value, 1))
    return None if metatable is None else metatable.hash_.get("__metatable", metatable)


@builtin
def setmetatable(
    table: Value = MISSING, metatable: Value = MISSING, *_: Value
) -> Table:
    if not isinstance(table, Table):
        raise type_error(1, "table", table)
    if metatable is not None and not isinstance(metatable, Table):
        raise type_error(2, "nil or table", metatable)
    if table.meta_ is not None and "__metatable" in table.meta_.hash_:
        raise library_error("cannot change a protected metatable")
    set_metatable(table, metatable)
    if metatable is not None:
        events = metatable.hash_
        if "__gc" in events or "__mode" in events:
            note_metatable(table, metatable)
    return table


@builtin
def rawequal(left: Value = MISSING, right: Value = MISSING, *_: Value) -> Boolean:
    if right is MISSING:
        check_any(right, 1 if left is MISSING else 2)
    return true if raw_equal(left, right) else false


@builtin
def rawlen(value: Value = MISSING, *_: Value) -> int:
    if isinstance(value, Table):
        return raw_length(value)
    if type(value) is str:
        return len(value)
    raise type_error(1, "table or string", value)


@builtin
def rawget(table: Value = MISSING, key: Value = MISSING, *_: Value) -> Value:
    if RESERVED:
        check_unreserved(table, key)
    if isinstance(table, Table) and key is not MISSING:
        if type(key) is str and table.hash_ is not NO_ENTRIES:
            return table.hash_.get(key)
        return raw_get(table, key)
    return raw_get(check_table(table, 1), check_any(key, 2))


@builtin
def rawset(
    table: Value = MISSING, key: Value = MISSING, value: Value = MISSING, *_: Value
) -> Table:
    if not isinstance(table, Table):
        raise type_error(1, "table", table)
    if value is MISSING:
        check_any(value, 2 if key is MISSING else 3)
    if RESERVED:
        check_unreserved(table, key)
    raw_set(table, key, value)
    return table
