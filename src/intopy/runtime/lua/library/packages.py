"""`require`, and the `package` library."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from itertools import chain
from typing import Final

from intopy.runtime.dependencies import search_path
from intopy.runtime.lua.core.errors import LuaError, library_error, throw
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import State, current_state
from intopy.runtime.lua.core.values import (
    Results,
    Table,
    Userdata,
    Value,
    true,
    truthy,
    type_name,
)
from intopy.runtime.lua.core.versions import Version
from intopy.runtime.lua.loader.ported_files import is_ported
from intopy.runtime.lua.loader.sources import (
    find_generated,
    load_file,
    load_generated,
    running_globals,
)
from intopy.runtime.lua.operations.arguments import MISSING, check_string
from intopy.runtime.lua.operations.calls import call, callee, take
from intopy.runtime.lua.operations.indexing import index, store
from intopy.runtime.lua.operations.protection import barrier
from intopy.runtime.lua.streams.system import from_path, to_path
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.raw import raw_get

__all__ = ["loadlib", "searchpath"]

CONFIG: Final = f"{os.sep}\n;\n?\n!\n-\n"


def _templates(*folders: str) -> str:
    endings = "?.lua", f"?{os.sep}init.lua"
    return ";".join(f"{it}{os.sep}{ending}" for it in folders for ending in endings)


_LOCAL_PATH: Final = _templates(".")
_NO_C_LIBRARIES: Final = "intopy cannot load C libraries"


class _Loading(Userdata):
    """What some versions keep in `package.loaded` until a module has run."""

    __slots__ = ()


def _installed_path(version: Version) -> str:
    if sys.platform == "win32":
        return ""  # Lua installs its modules beside `lua.exe` there.
    roots = "/usr/local/share/lua", "/usr/local/lib/lua", "/usr/share/lua"
    return _templates(*(f"{root}/{version.release}" for root in roots))


def _default_c_path(version: Version) -> str:
    if sys.platform == "win32":
        return r".\?.dll"
    folder = f"/usr/local/lib/lua/{version.release}"
    return f"{folder}/?.so;{folder}/loadall.so;./?.so"


def open_package(state: State, package: Table) -> None:
    """Adds the members that each state has its own of."""
    state.package = package
    package["loaded"] = state.registry["_LOADED"]
    package["preload"] = state.registry["_PRELOAD"] = new_table()
    package["path"] = _initial_lua_path(state.version)
    package["cpath"] = _initial_path(
        "LUA_CPATH", _default_c_path(state.version), state.version
    )
    package[state.version.searchers_field] = new_table(
        _search_preload, _search_lua, _search_c, _search_c_root
    )


def _initial_lua_path(version: Version) -> str:
    """The folders of `-I` come after the current one, but before installed modules."""
    added = _templates(*map(from_path, search_path()))
    installed = _installed_path(version)
    if not added:
        paths = (
            (_LOCAL_PATH, installed)
            if version.has_loaders
            else (installed, _LOCAL_PATH)
        )
        return _initial_path("LUA_PATH", _joined(*paths), version)
    default = _joined(_LOCAL_PATH, added, installed)
    path = _initial_path("LUA_PATH", default, version)
    return path if default in path else _joined(path, added)


def installed_file(module: str, version: Version) -> str | None:
    return _first_readable(_candidates(module, _installed_path(version)))


def _joined(*paths: str) -> str:
    return ";".join(filter(None, paths))


def own_variable(variable: str, version: Version) -> str:
    """The name, such as LUA_PATH_5_4, that only one version reads, and reads first."""
    return f"{variable}_{version.release.replace('.', '_')}"


def _initial_path(variable: str, default: str, version: Version) -> str:
    setting = os.environ.get(
        own_variable(variable, version), os.environ.get(variable, ";;")
    )
    before, mark, after = from_path(setting).partition(";;")
    return _joined(before, default, after) if mark else before


@builtin
def require(name: Value = MISSING, *_: Value) -> Results:
    return load_module(check_string(name, 1))


def load_module(module: str, place: str | None = None) -> Results:
    """`place` is that of the call, if Lua's stack can't show it."""
    loaded = current_state().registry["_LOADED"]
    if truthy(value := index(loaded, module)):
        if type(value) is _Loading:
            message = f"loop or previous error loading module '{module}'"
            raise library_error(message) if place is None else throw(place + message)
        return value
    with barrier():
        loader, detail = _find_loader(module, place)
        if current_state().version.has_loaders:
            store(loaded, module, _Loading())
            value = call(loader, module)
        else:
            value = call(loader, module, detail)
    if value is not None:
        store(loaded, module, value)
    if (value := index(loaded, module)) is None or type(value) is _Loading:
        store(loaded, module, value := true)
    return (value, detail) if current_state().version.has_loader_data else value


def _find_loader(module: str, place: str | None) -> tuple[Value, Value]:
    field = current_state().version.searchers_field
    searchers = current_state().package[field]
    if not isinstance(searchers, Table):
        raise library_error(f"'package.{field}' must be a table")
    message = f"module '{module}' not found:"
    separator = "\n\t" if current_state().version.has_loader_data else ""
    position = 1
    while (searcher := raw_get(searchers, position)) is not None:
        found, detail = take(2, callee(searcher)(module))
        if type_name(found) == "function":
            return found, detail
        if isinstance(found, (str, int, float)):
            message += separator + check_string(found, 1)
        if (meter := current_state().meter) is not None:
            meter.charge()
            meter.allocate(len(message))
        position += 1
    raise library_error(message) if place is None else throw(place + message)


@builtin
def _search_preload(name: Value = MISSING, *_: Value) -> Results:
    module = check_string(name, 1)
    state = current_state()
    has_loaders = state.version.has_loaders
    preload = state.package["preload"] if has_loaders else state.registry["_PRELOAD"]
    if has_loaders and not isinstance(preload, Table):
        raise library_error("'package.preload' must be a table")
    loader = index(preload, module)
    if loader is None:
        return reasons([f"no field package.preload['{module}']"])
    return (loader, ":preload:") if current_state().version.has_loader_data else loader


@builtin
def _search_lua(name: Value = MISSING, *_: Value) -> Results:
    module = check_string(name, 1)
    state = current_state()
    candidates = _candidates(module, _setting("path"))
    generated = find_generated(candidates) if state.generated_roots else None
    file_name = None if generated else _first_readable(candidates)
    if file_name is None and generated is None:
        # Generated files find their siblings, whatever `package.path` has been set to.
        siblings = _candidates(module, _LOCAL_PATH)
        generated = find_generated(siblings if state.generated_roots else candidates)
    try:
        if generated is not None:
            file_name, path = generated
            state.module_files[module] = path
            return load_generated(file_name, path, running_globals()), file_name
        if file_name is not None:
            state.module_files[module] = os.path.abspath(to_path(file_name))
            return load_file(file_name, running_globals()), file_name
    except LuaError as error:
        raise _loading_error(module, file_name, error.value) from None
    return _not_found(candidates)


@builtin
def _search_c(name: Value = MISSING, *_: Value) -> Results:
    module = check_string(name, 1)
    return _search_c_path(module, module)


@builtin
def _search_c_root(name: Value = MISSING, *_: Value) -> Results:
    module = check_string(name, 1)
    root, dot, _rest = module.partition(".")
    return _search_c_path(module, root) if dot else ()


def _search_c_path(module: str, library: str) -> str:
    candidates = _candidates(library, _setting("cpath"))
    file_name = _first_readable(candidates)
    if file_name is not None:
        raise _loading_error(module, file_name, _NO_C_LIBRARIES)
    return _not_found(candidates)


def _loading_error(module: str, file_name: str | None, reason: Value) -> LuaError:
    return library_error(
        f"error loading module '{module}' from file '{file_name}':\n\t{reason}"
    )


@builtin
def loadlib(path: Value = MISSING, function: Value = MISSING, *_: Value) -> Results:
    check_string(path, 1)
    check_string(function, 2)
    return None, _NO_C_LIBRARIES, "absent"


@builtin
def searchpath(
    name: Value = MISSING,
    path: Value = MISSING,
    separator: Value = None,
    replacement: Value = None,
    *_: Value,
) -> Results:
    candidates = _candidates(
        check_string(name, 1),
        check_string(path, 2),
        "." if separator is None else check_string(separator, 3),
        os.sep if replacement is None else check_string(replacement, 4),
    )
    file_name = _first_readable(candidates)
    if file_name is not None:
        return file_name
    # A Lua file that exists only as its generated file counts, as `loadfile` takes it.
    generated = find_generated(candidates)
    return (None, _not_found(candidates)) if generated is None else generated[0]


def _setting(field: str) -> str:
    path = current_state().package[field]
    if not isinstance(path, (str, int, float)):
        raise library_error(f"'package.{field}' must be a string")
    return check_string(path, 1)


def _candidates(
    name: str, path: str, separator: str = ".", replacement: str = os.sep
) -> list[str]:
    if separator:
        name = name.replace(separator, replacement)
    if current_state().version.has_loader_data:
        return path.replace("?", name).split(";")
    return [it.replace("?", name) for it in path.split(";") if it]


def _first_readable(candidates: list[str]) -> str | None:
    """A port's own modules come before any that are installed."""
    readable = (each for each in candidates if os.access(to_path(each), os.R_OK))
    return next(chain(filter(is_ported, candidates), readable), None)


def _not_found(candidates: list[str]) -> str:
    return reasons(f"no file '{each}'" for each in candidates)


def reasons(lines: Iterable[str]) -> str:
    """What a searcher gives when it finds nothing."""
    text = "".join(f"\n\t{line}" for line in lines)
    return text[2:] if current_state().version.has_loader_data else text
