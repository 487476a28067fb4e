"""Keeps dynamic code from missing the globals that a port has made variables of."""

from __future__ import annotations

from functools import cache
from typing import NoReturn

from intopy.runtime.lua.core.values import Results, Table, Value, false
from intopy.runtime.lua.operations.calls import call
from intopy.runtime.lua.startup.opening import default_state
from intopy.runtime.lua.tables.raw import RESERVED, check_unreserved, own_entries
from intopy.runtime.lua.tables.traversal import OrderedCursor
from intopy.runtime.typed_lua.public_errors import PortError


def reserve_globals(*lines: str) -> None:
    """From now on, any use of these names through `_G` raises."""
    table = _watched_globals()
    for name in " ".join(lines).split():
        is_defined = name not in RESERVED and table[name] is not None
        RESERVED[name] = table
        if is_defined:
            check_unreserved(table, name)


def _read(*arguments: Value) -> Results:
    check_unreserved(*arguments[:2])
    return None


def _walk(*_: Value) -> NoReturn:
    raise PortError("some globals are now variables of ported modules")


class _NoWalk:
    """Stops `next`, which no metamethod sees."""

    def pairs(self, table: Table) -> NoReturn:
        _walk()

    def entry_after(self, table: Table, key: Value) -> NoReturn:
        _walk()


@cache
def _watched_globals() -> Table:
    table = default_state().globals
    if table.meta_ is not None:
        raise PortError("the table of globals already has a metatable")
    watcher = type(table).__classes__.new_table()
    watcher["__index"], watcher["__newindex"] = _read, table["rawset"]
    watcher["__pairs"], watcher["__metatable"] = _walk, false
    call(table["setmetatable"], table, watcher)
    table.cursor_ = OrderedCursor(own_entries(table), _NoWalk())
    return table
