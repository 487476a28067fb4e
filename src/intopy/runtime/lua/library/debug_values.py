"""The `debug` functions that reach into values, and those that can't be offered."""

from __future__ import annotations

from typing import NoReturn

from intopy.runtime.lua.collector.pacing import note_metatable
from intopy.runtime.lua.core.errors import LuaError, library_error
from intopy.runtime.lua.core.stack import builtin, chunk_of
from intopy.runtime.lua.core.state import current_state, metatable_of
from intopy.runtime.lua.core.threads import MAX_NESTING
from intopy.runtime.lua.core.values import (
    Coroutine,
    Results,
    Table,
    Userdata,
    Value,
    type_name,
)
from intopy.runtime.lua.helpers.access import forget_string_methods
from intopy.runtime.lua.metatables.metatable_cache import cache_of
from intopy.runtime.lua.metatables.setting import own_metatable, set_metatable
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_any,
    check_function,
    check_integer,
    type_error,
)
from intopy.runtime.lua.upvalues.function_wrappers import innermost
from intopy.runtime.lua.upvalues.places import (
    Upvalue,
    UpvalueId,
    find_upvalue,
    variables,
)

__all__ = [
    "debug",
    "gethook",
    "getlocal",
    "getmetatable",
    "getregistry",
    "getupvalue",
    "getuservalue",
    "setcstacklimit",
    "sethook",
    "setlocal",
    "setmetatable",
    "setupvalue",
    "setuservalue",
    "upvalueid",
    "upvaluejoin",
]


@builtin
def getmetatable(value: Value = MISSING, *_: Value) -> Value:
    if isinstance(value, Table):
        return own_metatable(value)
    return metatable_of(check_any(value, 1))


@builtin
def setmetatable(value: Value = None, metatable: Value = MISSING, *_: Value) -> Value:
    give_metatable(value, metatable)
    return value


def give_metatable(value: Value, metatable: Value) -> None:
    if metatable is not None and not isinstance(metatable, Table):
        raise type_error(2, "nil or table", metatable)
    if isinstance(value, Table):
        set_metatable(value, metatable)
    elif isinstance(value, Userdata):
        value.metatable = metatable
    elif metatable is None:
        current_state().type_metatables.pop(type_name(value), None)
    else:
        if (ports := current_state().ports) is not None:
            ports.check_type_metatable(value, metatable)
        current_state().type_metatables[type_name(value)] = metatable
    if type(value) is str:
        forget_string_methods()
    if metatable is not None:
        cache_of(metatable)
        if isinstance(value, Table):
            note_metatable(value, metatable)


@builtin
def getregistry(*_: Value) -> Table:
    return current_state().registry


@builtin
def getuservalue(value: Value = None, index: Value = None, *_: Value) -> None:
    """Like Lua's files, every userdata here is made with no user values."""
    if index is not None:
        check_integer(index, 2)


@builtin
def setuservalue(
    value: Value = MISSING, held: Value = MISSING, index: Value = None, *_: Value
) -> None:
    if index is not None:
        check_integer(index, 3)
    if isinstance(value, UpvalueId):
        raise argument_error(1, "userdata expected, got light userdata")
    if value is MISSING or not isinstance(value, Userdata):
        raise type_error(1, "userdata", value)
    check_any(held, 2)


def _find_upvalue(function: Value, index: Value, position: int) -> Upvalue | None:
    number = check_integer(index, position + 1)
    if (ports := current_state().ports) is not None:
        ports.check_function(function)
    return find_upvalue(check_function(function, position), number)


@builtin
def getupvalue(function: Value = MISSING, index: Value = MISSING, *_: Value) -> Results:
    upvalue = _find_upvalue(function, index, 1)
    return () if upvalue is None else (upvalue.name, upvalue.get())


@builtin
def setupvalue(
    function: Value = MISSING, index: Value = MISSING, value: Value = MISSING, *_: Value
) -> Results:
    check_any(value, 3)
    upvalue = _find_upvalue(function, index, 1)
    if upvalue is None:
        return ()
    upvalue.set(value)
    return upvalue.name


@builtin
def upvalueid(function: Value = MISSING, index: Value = MISSING, *_: Value) -> Value:
    upvalue = _find_upvalue(function, index, 1)
    if upvalue is not None:
        return upvalue.variable()
    # The state of a library's closure has an identity, though it is never shown.
    is_lua = chunk_of(innermost(function)) is not None
    cells = None if is_lua else getattr(function, "__closure__", None)
    number = check_integer(index, 2)
    if cells is None or not 1 <= number <= len(cells):
        if current_state().version.checks_upvalue_ids:
            raise argument_error(2, "invalid upvalue index")
        return None
    cell = cells[number - 1]
    return variables.setdefault((id(cell), ""), UpvalueId([cell]))


@builtin
def upvaluejoin(
    function: Value = MISSING,
    index: Value = MISSING,
    other: Value = MISSING,
    other_index: Value = MISSING,
    *_: Value,
) -> tuple[()]:
    target = _find_upvalue(function, index, 1)
    if target is None:
        raise argument_error(2, "invalid upvalue index")
    source = _find_upvalue(other, other_index, 3)
    if source is None:
        raise argument_error(4, "invalid upvalue index")
    target.join(source)
    return ()


@builtin
def setcstacklimit(limit: Value = MISSING, *_: Value) -> int:
    """Lua keeps this function, but ignores the limit."""
    check_integer(limit, 1)
    return MAX_NESTING


@builtin
def gethook(*_: Value) -> None:
    """No hook can have been set."""


@builtin
def sethook(first: Value = None, second: Value = None, *_: Value) -> tuple[()]:
    if (second if isinstance(first, Coroutine) else first) is not None:
        raise _unavailable("sethook", "compiled code runs no hooks")
    return ()


@builtin
def getlocal(*_: Value) -> NoReturn:
    raise _unavailable("getlocal", "compiled code keeps no list of its locals")


@builtin
def setlocal(*_: Value) -> NoReturn:
    raise _unavailable("setlocal", "compiled code keeps no list of its locals")


@builtin
def debug(*_: Value) -> NoReturn:
    raise _unavailable("debug", "use a Python debugger")


def _unavailable(name: str, reason: str) -> LuaError:
    return library_error(f"'debug.{name}' is not available in intopy ({reason})")
