"""What a ported module's dynamic code needs: a state, its globals, and `require`."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Collection
from types import FrameType
from typing import Final

from intopy.runtime.lua.core.stack import CHUNK_KEY, PORT_KEY, ChunkInfo
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.switching import is_in_call, make_current
from intopy.runtime.lua.core.values import Results, Table, Value, from_text
from intopy.runtime.lua.core.versions import DEFAULT_VERSION, Version
from intopy.runtime.lua.library.packages import load_module
from intopy.runtime.lua.loader.chunks import prepare_code
from intopy.runtime.lua.metatables.metatable_cache import cache_of
from intopy.runtime.lua.operations.calls import call
from intopy.runtime.lua.ported.compiled import outline_of
from intopy.runtime.lua.ported.declared import Converter
from intopy.runtime.lua.ported.python_calls import serve_python
from intopy.runtime.lua.ported.registry import PORTS
from intopy.runtime.lua.startup.opening import choose_default_version, default_state
from intopy.runtime.lua.startup.program import provide_arg
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.typed_lua.public_errors import PortError

# By package, for each port that is not of Lua 5.4.
_versions: Final[dict[str, Version]] = {}


def use_version(package: str, version: Version) -> None:
    _versions[package] = version
    _settle_version(package)


def _settle_version(package: str) -> None:
    """Ports run in the default state, so the first to need it chooses its version."""
    root = package
    while root and root not in _versions:
        root = root.rpartition(".")[0]
    wanted = _versions.get(root, DEFAULT_VERSION)
    if (running := choose_default_version(wanted)) is not wanted:
        raise ImportError(
            f"the port {package} has dynamic code for {wanted.title}, but an earlier"
            f" import has set up this process's ports for {running.title}"
        )


def open_module(frame: FrameType, border: Converter) -> Table:
    """Makes a module's frames levels of Lua's stack, which give Python's lines."""
    _settle_version(frame.f_globals.get("__package__") or "")
    state, path = default_state(), frame.f_code.co_filename
    # A `LuaRuntime` that was called often may have stayed current.
    if current_state() is not state and not is_in_call(current_state()):
        make_current(state)
    frame.f_globals[CHUNK_KEY] = ChunkInfo.for_file(f"@{from_text(path)}", path, "")
    frame.f_globals[PORT_KEY] = border
    PORTS.typed_paths.add(path)
    prepare_code(frame.f_code, state)
    if (outline := outline_of(frame.f_globals["__name__"])) is not None:
        state.classes.declare_fields(outline.fields)
    if script := _running_script(frame):
        provide_arg(state, script)
    elif (module := sys.modules.get(frame.f_globals["__name__"])) is not None:
        serve_python(module)
    return state.globals


def _running_script(frame: FrameType) -> str:
    """The Lua file of the program, if Python is running one of this module's port."""
    spec = getattr(sys.modules.get("__main__"), "__spec__", None)
    package, _, name = getattr(spec, "name", "").partition(".")
    own: str = frame.f_globals.get("__package__") or ""
    is_same = name and own.partition(".")[0] == package
    return f"{name.replace('.', '/')}.lua" if is_same else ""


def guard_library(package: str, names: list[str]) -> None:
    """Has a change to any of these raise. A name is a global, or as `string.rep`."""
    state = default_state()
    keys: defaultdict[str, set[Value]] = defaultdict(set)
    for name in names:
        owner, _, key = name.rpartition(".")
        keys[owner].add(key)
        keys[""].add(owner)
    for owner, guarded in keys.items():
        table = state.globals[owner] if owner else state.globals
        if isinstance(table, Table):
            _guard(package, table, guarded)
    if "string" in keys:
        _guard(package, state.type_metatables["string"], {"__index", "__tostring"})


def _guard(package: str, table: Table, keys: set[Value]) -> None:
    cache = cache_of(table)
    relied_on = {key: cache.entries.get(key) for key in keys}
    earlier = cache.listener

    def listen(key: Value) -> None:
        if earlier is not None:
            earlier(key)
        if key in keys and cache.entries.get(key) is not relied_on[key]:
            raise PortError(f"the port {package} would miss this change to {key!r}")

    cache.listener = listen
    cache.untracked.clear()


def guard_loaded(package: str, names: Collection[str]) -> None:
    """Python runs a module once, so only `require` may store these modules' entries."""
    state = default_state()
    loaded, raw_store = state.registry["_LOADED"], state.globals["rawset"]
    assert isinstance(loaded, Table)
    cache = cache_of(loaded)
    earlier = cache.listener

    def listen(key: Value) -> None:
        if earlier is not None:
            earlier(key)
        if key in names and not _is_in_require():
            raise PortError(f"the port {package} can't reload or replace {key!r}")

    def store(*arguments: Value) -> Results:
        listen(arguments[1])
        return call(raw_store, *arguments)

    cache.listener = listen
    cache.untracked.clear()
    # A module that Python imported has no entry, and no listener sees nil stored there.
    call(state.globals["setmetatable"], loaded, new_table(__newindex=store))


def _is_in_require() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("intopy.runtime."):
        if frame.f_code is load_module.__code__:
            return True
        frame = frame.f_back
    return False


def require(name: str) -> Value:
    """Lua's `require`, for a module that is exact or from outside the port."""
    return call(default_state().globals["require"], name)
