"""Cutting the library down for an untrusted script. Only `print` reaches outside."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Final

from intopy.runtime.lua.core.errors import LuaError, library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import State, current_state
from intopy.runtime.lua.core.values import Function, Results, Table, Value
from intopy.runtime.lua.library.debug_info import getinfo
from intopy.runtime.lua.library.packages import reasons
from intopy.runtime.lua.loader.sources import load_file
from intopy.runtime.lua.operations.arguments import MISSING, check_string
from intopy.runtime.lua.operations.calls import first
from intopy.runtime.lua.operations.indexing import index, store
from intopy.runtime.lua.streams.system import from_path
from intopy.runtime.lua.tables.raw import own_entries

# What is kept of each of these tables. A function that is added to one of them stays
# out until it is listed. `io` goes whole, and the other tables stay whole.
_KEPT: Final = {
    "_G": """_G _VERSION assert collectgarbage error getmetatable ipairs load next pairs
        pcall print rawequal rawget rawlen rawset require select setmetatable tonumber
        tostring type warn xpcall coroutine debug math os package string table utf8
        gcinfo getfenv jit loadstring module newproxy setfenv unpack
        bit bit32""",
    "debug": "getinfo traceback",
    "os": "clock date difftime time",
    "package": "config loaded loaders preload searchers seeall",
}
SAFE_GLOBALS: Final = frozenset(_KEPT["_G"].split())
_MODULE_NAME: Final = r"[\w-]+(\.[\w-]+)*"


def confine(state: State) -> None:
    state.is_confined = True
    for library, names in _KEPT.items():
        table = index(state.globals, library)
        assert isinstance(table, Table)
        for name in own_entries(table).keys() - set(names.split()):
            table[name] = None
    store(state.registry["_LOADED"], "io", None)
    store(state.globals["debug"], "getinfo", _getinfo)
    searchers = state.classes.new_table()
    field = state.version.searchers_field
    searchers[1] = index(state.package[field], 1)
    state.package[field] = searchers


def _getinfo(*arguments: Value) -> Value:
    """A function further down the stack may be one that the script must not have."""
    information = first(getinfo(*arguments))
    if isinstance(information, Table):
        information["func"] = None
    return information


def folder_searcher(folders: Sequence[str | os.PathLike[str]]) -> Function:
    """Finds modules under these folders, whatever a script does to `package`."""
    roots = [os.path.abspath(folder) for folder in folders]

    @builtin
    def search_folders(name: Value = MISSING, *_: Value) -> Results:
        module = check_string(name, 1)
        if re.fullmatch(_MODULE_NAME, module, re.ASCII):
            for root in roots:
                stem = os.path.join(root, *module.split("."))
                for path in (f"{stem}.lua", os.path.join(stem, "init.lua")):
                    if os.path.isfile(path):
                        return _load(from_path(path)), from_path(path)
        return reasons([f"no module '{module}' in the host's folders"])

    return search_folders


def _load(file_name: str) -> Function:
    try:
        return load_file(file_name, current_state().globals)
    except LuaError as error:
        raise library_error(f"error loading module:\n\t{error.value}") from None
