"""Keeps dynamic code from missing the globals that a port has made variables of."""

from __future__ import annotations

from functools import cache
from typing import Final, NoReturn

from intopy.runtime.lua.core.values import Results, Table, Value, false
from intopy.runtime.lua.operations.calls import call
from intopy.runtime.lua.startup.opening import default_state
from intopy.runtime.typed_lua.public_errors import PortError

_RESERVED: Final[set[Value]] = set()


def reserve_globals(*lines: str) -> None:
    """From now on, any use of these names through `_G` raises."""
    table = _watched_globals()
    for name in " ".join(lines).split():
        is_defined = name not in _RESERVED and table[name] is not None
        _RESERVED.add(name)
        if is_defined:
            _read(table, name)


def _read(*arguments: Value) -> Results:
    name = arguments[1]
    if name in _RESERVED:
        raise PortError(f"the global '{name}' is now a variable of a ported module")
    return None


def _walk(*_: Value) -> NoReturn:
    raise PortError("some globals are now variables of ported modules")


@cache
def _watched_globals() -> Table:
    table = default_state().globals
    if table.meta_ is not None:
        raise PortError("the table of globals already has a metatable")
    raw_store = table["rawset"]

    def store(*arguments: Value) -> Results:
        _read(*arguments)
        return call(raw_store, *arguments)

    watcher = type(table).__classes__.new_table()
    watcher["__index"], watcher["__newindex"] = _read, store
    watcher["__pairs"], watcher["__metatable"] = _walk, false
    call(table["setmetatable"], table, watcher)
    return table
