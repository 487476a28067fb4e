"""The `jit` table, which has no compiler to control, and LuaJIT's own modules."""

from __future__ import annotations

import sys
from typing import Final, NoReturn

from intopy.runtime.lua.core.errors import throw
from intopy.runtime.lua.core.stack import (
    builtin,
)
from intopy.runtime.lua.core.state import (
    State,
    current_state,
)
from intopy.runtime.lua.core.values import (
    Boolean,
    Function,
    Value,
    false,
)
from intopy.runtime.lua.library.older import tables
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    check_string,
)
from intopy.runtime.lua.operations.indexing import index, store
from intopy.runtime.lua.tables.constructors import new_table

_SYSTEMS: Final = {"linux": "Linux", "win32": "Windows", "darwin": "OSX"}
_PROCESSORS: Final = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
_MISSING_MODULES: Final = ("ffi", "string.buffer", "jit.profile", "jit.util")


def system() -> str:
    return _SYSTEMS.get(sys.platform, "Other")


def processor() -> str:
    from platform import machine

    return _PROCESSORS.get(machine().lower(), machine().lower())


@builtin
def ignore(*_: Value) -> tuple[()]:
    return ()


@builtin
def status(*_: Value) -> Boolean:
    return false


def open_modules(state: State) -> None:
    """Adds what each state has its own of."""
    preload, loaded = state.registry["_PRELOAD"], state.registry["_LOADED"]
    for name in _MISSING_MODULES:
        store(preload, name, _refuse)
    for name in ("table.new", "table.clear"):
        store(preload, name, _extend_table)
    options = new_table(start=ignore)
    store(state.globals["jit"], "opt", options)
    store(loaded, "jit.opt", options)


@builtin
def _refuse(name: Value = MISSING, *_: Value) -> NoReturn:
    module = check_string(name, 1)
    store(current_state().registry["_LOADED"], module, None)
    raise throw(f"LuaJIT's module '{module}' is not available in intopy")


@builtin
def _extend_table(name: Value = MISSING, *_: Value) -> Function:
    key = "new" if name == "table.new" else "clear"
    function = tables.new if key == "new" else tables.clear
    store(index(current_state().registry["_LOADED"], "table"), key, function)
    return function
