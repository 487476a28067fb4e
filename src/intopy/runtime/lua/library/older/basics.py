"""The basic functions that load code, protect a call or make userdata."""

from __future__ import annotations

from intopy.runtime.lua.collector.pacing import collector_of
from intopy.runtime.lua.core.stack import (
    builtin,
)
from intopy.runtime.lua.core.state import (
    current_state,
)
from intopy.runtime.lua.core.values import (
    Boolean,
    Function,
    Results,
    Table,
    Userdata,
    Value,
    true,
    truthy,
    type_name,
)
from intopy.runtime.lua.library import debug_values
from intopy.runtime.lua.library.errors import with_status
from intopy.runtime.lua.library.loading import load_chunk, load_from
from intopy.runtime.lua.loader.sources import running_globals
from intopy.runtime.lua.metatables.metatable_cache import cache_of
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_any,
    check_function,
    check_string,
)
from intopy.runtime.lua.operations.protection import protected_call
from intopy.runtime.lua.tables.constructors import new_table


@builtin
def loadstring(text: Value = MISSING, name: Value = None, *_: Value) -> Results:
    return load_chunk(
        check_string(text, 1), _optional(name, 2), "bt", running_globals()
    )


@builtin
def load(reader: Value = MISSING, name: Value = None, *_: Value) -> Results:
    title = _optional(name, 2)
    return load_chunk(check_function(reader, 1), title, "bt", running_globals())


@builtin
def loadfile(name: Value = None, *_: Value) -> Results:
    return load_from(_optional(name, 1), "bt", running_globals())


@builtin
def luajit_load(
    chunk: Value = MISSING,
    name: Value = None,
    mode: Value = None,
    environment: Value = None,
    *_: Value,
) -> Results:
    return load_chunk(chunk, _optional(name, 2), _kinds(mode, 3), _table(environment))


@builtin
def luajit_loadfile(
    name: Value = None, mode: Value = None, environment: Value = None, *_: Value
) -> Results:
    return load_from(_optional(name, 1), _kinds(mode, 2), _table(environment))


def _optional(text: Value, position: int) -> str | None:
    return None if text is None else check_string(text, position)


def _kinds(mode: Value, position: int) -> str:
    return "bt" if mode is None else check_string(mode, position)


def _table(environment: Value) -> Table:
    return environment if isinstance(environment, Table) else running_globals()


@builtin
def xpcall(function: Value = None, handler: Value = MISSING, *rest: Value) -> Results:
    """It takes any handler, and one that is no function fails when it is needed."""
    return with_status(protected_call(_as_handler(handler), function, rest))


@builtin
def xpcall_alone(
    function: Value = None, handler: Value = MISSING, *_: Value
) -> Results:
    """As `xpcall`, but it passes on no arguments."""
    return with_status(protected_call(_as_handler(handler), function, ()))


def _as_handler(handler: Value) -> Function:
    if type_name(check_any(handler, 2)) == "function":
        return check_function(handler, 2)
    return lambda *_: "error in error handling"


@builtin
def gcinfo(*_: Value) -> int:
    return collector_of(current_state()).gauge.read() // 1024


@builtin
def newproxy(model: Value = None, *_: Value) -> Userdata:
    if not truthy(model):
        return Userdata()
    state = current_state()
    if model is true:
        cache_of(metatable := new_table())
    elif type(model) is Userdata and model.metatable is not None:
        metatable = model.metatable
    else:
        raise argument_error(1, "boolean or proxy expected")
    proxy = Userdata(metatable)
    # It has whatever `__gc` its metatable holds when it dies.
    collector_of(state).finalize_later(proxy)
    return proxy


@builtin
def debug_setmetatable(
    value: Value = None, metatable: Value = MISSING, *_: Value
) -> Boolean:
    debug_values.give_metatable(value, metatable)
    return true
