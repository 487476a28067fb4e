"""Creating the globals and library tables of a new state."""

from __future__ import annotations

from _thread import RLock
from functools import cache
from types import ModuleType
from typing import Final

from intopy.runtime.lua import stdlib
from intopy.runtime.lua.changes import GLOBALS, changes_of, members
from intopy.runtime.lua.core.state import (
    DEFAULT_STATE,
    State,
    active_state,
)
from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.core.versions import Version
from intopy.runtime.lua.helpers.access import watch_string_methods
from intopy.runtime.lua.library.packages import open_package
from intopy.runtime.lua.library.strings.metamethods import string_metatable
from intopy.runtime.lua.library.system.files import open_standard_files
from intopy.runtime.lua.metatables.classes import TableClasses
from intopy.runtime.lua.stdlib import (
    coroutine,
    debug,
    io,
    math,
    os,
    package,
    string,
    table,
    utf8,
)
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.raw import own_entries

LIBRARIES: Final[dict[str, ModuleType]] = {
    "_G": stdlib,
    "package": package,
    "coroutine": coroutine,
    "table": table,
    "io": io,
    "os": os,
    "string": string,
    "math": math,
    "utf8": utf8,
    "debug": debug,
}
_COMMON_TABLES: Final = [name for name in LIBRARIES if name != "utf8"]
_opening: Final = RLock()


@cache
def library_of(version: Version) -> dict[str, dict[str, Value]]:
    """The members of each table that a new state has, with the globals as "_G"."""
    library: dict[str, dict[str, Value]] = {}
    for name in (*_COMMON_TABLES, *version.extra_tables):
        found = dict(members(LIBRARIES[name])) if name in LIBRARIES else {}
        for key, home in changes_of(version, GLOBALS if name == "_G" else name).items():
            found[key] = None if home is None else members(home)[key]
        library[name] = {key: it for key, it in found.items() if it is not None}
    return library


def open_state(state: State) -> State:
    if not hasattr(state, "classes"):
        state.classes = TableClasses()
    outer = active_state.set(state)
    try:
        _open_libraries(state)
    finally:
        active_state.reset(outer)
    return state


def _open_libraries(state: State) -> None:
    library = library_of(state.version)
    tables = {name: new_table() for name in library}
    loaded = new_table()
    for name, contents in library.items():
        own_entries(tables[name]).update(contents.items())
        loaded[name] = tables["_G"][name] = tables[name]
    state.globals = tables["_G"]
    state.registry = new_table(state.main_thread, state.globals)
    state.registry["_LOADED"] = loaded
    state.type_metatables["string"] = string_metatable(tables["string"])
    watch_string_methods(state, state.type_metatables["string"], tables["string"])
    open_package(state, tables["package"])
    open_standard_files(state, tables["io"])
    if "jit" in tables:
        from intopy.runtime.lua.library.older.luajit import open_modules

        open_modules(state)


def opened(state: State) -> State:
    """A shared state, which gets its library when it is first used."""
    with _opening:
        if not hasattr(state, "globals"):
            open_state(state)
    return state


def default_state() -> State:
    """The state that ports share with the imported modules of their version."""
    return opened(DEFAULT_STATE)


def choose_default_version(version: Version) -> Version:
    """Gives the default state's version, which is settled once it is open."""
    with _opening:
        if not hasattr(DEFAULT_STATE, "globals"):
            DEFAULT_STATE.version = version
        return default_state().version
