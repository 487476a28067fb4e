"""`getfenv`, `setfenv` and `module`."""

from __future__ import annotations

import sys
from sys import _getframe
from typing import Final

from intopy.runtime.lua.core import stack
from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import (
    Level,
    TailCall,
    builtin,
)
from intopy.runtime.lua.core.state import (
    charge,
    current_state,
)
from intopy.runtime.lua.core.threads import Thread, running_thread_state
from intopy.runtime.lua.core.values import (
    Results,
    Table,
    Value,
    type_name,
)
from intopy.runtime.lua.helpers.access import fields
from intopy.runtime.lua.library import debug_values
from intopy.runtime.lua.loader.sources import running_globals
from intopy.runtime.lua.metatables.setting import own_metatable, set_metatable
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_any,
    check_integer,
    check_string,
    check_table,
)
from intopy.runtime.lua.operations.calls import callee
from intopy.runtime.lua.operations.indexing import index, store
from intopy.runtime.lua.operations.protection import barrier
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.raw import raw_get, raw_set
from intopy.runtime.lua.upvalues.environments import (
    environment_of,
    set_environment,
    set_running_environment,
)
from intopy.runtime.lua.upvalues.function_wrappers import public
from intopy.runtime.typed_lua.public_errors import PortError

_REFUSAL: Final = "'setfenv' cannot change environment of given object"
# Under limits, the memory of a new table with its first entries.
_TABLE_SIZE: Final = 1024
# A key of the registry.
_OF_OTHERS: Final = "_ENVIRONMENTS"


def _level(depth: int) -> Level:
    if depth < 0:
        raise argument_error(1, "level must be non-negative")
    found = stack.level(depth)
    ports = current_state().ports
    if ports is not None and ports.typed_frames(
        _getframe(), found.frame if found else None
    ):
        raise PortError("a port's typed code has no environment of its own")
    if found is None:
        raise argument_error(1, "invalid level")
    if isinstance(found, TailCall):
        raise library_error(f"no function environment for tail call at level {depth}")
    return found


def _set_at(level: Level, table: Table) -> Value:
    """Gives the function that runs there."""
    if level.chunk is None or environment_of(level.frame) is None:
        raise library_error(_REFUSAL)
    return public(set_running_environment(level.frame, table))


def _set_for(function: Value, table: Table) -> bool:
    if (ports := current_state().ports) is not None:
        ports.check_function(function)
    return set_environment(function, table)


@builtin
def getfenv(subject: Value = None, *_: Value) -> Table:
    if type_name(subject) == "function":
        found = environment_of(subject)
    else:
        level = _level(1 if subject is None else check_integer(subject, 1))
        found = None if level.chunk is None else environment_of(level.frame)
    return running_globals() if found is None else found


@builtin
def setfenv(subject: Value = MISSING, table: Value = MISSING, *_: Value) -> Results:
    table = check_table(table, 2)
    if type_name(subject) == "function":
        if not _set_for(subject, table):
            raise library_error(_REFUSAL)
        return subject
    if depth := check_integer(subject, 1):
        return _set_at(_level(depth), table)
    running_thread_state().environment = table
    return ()


def _others() -> Table:
    """The environments of userdata and of the library's functions, which none uses."""
    registry = current_state().registry
    if not isinstance(others := raw_get(registry, _OF_OTHERS), Table):
        others = debug_values.setmetatable(new_table(), new_table(__mode="k"))
        raw_set(registry, _OF_OTHERS, others)
    return fields(others)


@builtin
def debug_getfenv(subject: Value = MISSING, *_: Value) -> Value:
    found: Value
    if isinstance(subject, Thread):
        found = subject.thread_state_.environment
    elif type_name(check_any(subject, 1)) in ("function", "userdata"):
        found = environment_of(subject) or raw_get(_others(), subject)
    else:
        return None
    return current_state().globals if found is None else found


@builtin
def debug_setfenv(subject: Value = None, table: Value = MISSING, *_: Value) -> Value:
    table = check_table(table, 2)
    if isinstance(subject, Thread):
        subject.thread_state_.environment = table
    elif type_name(subject) not in ("function", "userdata"):
        raise library_error(_REFUSAL)
    elif not _set_for(subject, table):
        raw_set(_others(), subject, table)
    return subject


@builtin
def module(name: Value = MISSING, *options: Value) -> tuple[()]:
    name = check_string(name, 1)
    loaded = current_state().registry["_LOADED"]
    if not isinstance(table := index(loaded, name), Table):
        table = _global_table(name)
        store(loaded, name, table)
    if table["_NAME"] is None:
        table["_M"], table["_NAME"] = table, name
        table["_PACKAGE"] = name[: name.rfind(".") + 1]
    caller = stack.level(1)
    if caller is None or caller.chunk is None:
        raise library_error("'module' not called from a Lua function")
    _set_at(_level(1), table)
    with barrier():
        for option in options:
            callee(option)(table)
    return ()


def _global_table(path: str) -> Table:
    """The table at a dotted path from the globals, which it makes if need be."""
    table = running_globals()
    for key in path.split("."):
        if (inner := raw_get(table, key)) is None:
            charge(1, sys.getsizeof(key) + _TABLE_SIZE)
            table[key] = inner = new_table()
        if not isinstance(inner, Table):
            raise library_error(f"name conflict for module '{path}'")
        table = inner
    return table


@builtin
def seeall(table: Value = MISSING, *_: Value) -> tuple[()]:
    table = check_table(table, 1)
    if (metatable := own_metatable(table)) is None:
        charge(1, _TABLE_SIZE)
        set_metatable(table, metatable := new_table())
    metatable["__index"] = running_globals()
    return ()
