"""`LuaRuntime`, with lupa's interface, and the functions that go with it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from types import ModuleType

from intopy.runtime.lua.core.errors import LuaError
from intopy.runtime.lua.core.state import State
from intopy.runtime.lua.core.values import Function, type_name
from intopy.runtime.lua.core.versions import version_named
from intopy.runtime.lua.embedding.dropped_runtimes import close_when_dropped
from intopy.runtime.lua.helpers.access import append
from intopy.runtime.lua.interop.bridge import Bridge
from intopy.runtime.lua.interop.call_wrappers import LuaFunction, lua_function_of
from intopy.runtime.lua.interop.protocols import Dynamic
from intopy.runtime.lua.interop.proxies import LuaObject, LuaTable
from intopy.runtime.lua.interop.python_objects import AttributeFilter
from intopy.runtime.lua.library.packages import require
from intopy.runtime.lua.loader.sources import SyntaxFailure, load_string
from intopy.runtime.lua.operations.indexing import store
from intopy.runtime.lua.sandbox.memory_limit import MemoryLimit
from intopy.runtime.lua.sandbox.metering import LONGEST_PROGRAM, Meter
from intopy.runtime.lua.sandbox.safe_library import confine, folder_searcher
from intopy.runtime.lua.startup.opening import open_state
from intopy.runtime.typed_lua.public_errors import LuaSyntaxError


class LuaRuntime:
    """A Lua state that shares nothing with any other.

    Args:
        version: "5.1", "5.2", "5.3", "5.4", "5.5" or "jit".
        encoding: of the text in Lua's strings. With None they come out as `bytes`.
        unpack_returned_tuples: a callback's tuple is several results, not a table.
        attribute_filter: grants Python's attributes. It is given an object, a name and
            whether that is being set, and returns the name to use, or raises.
        full_library: grants files, processes, the environment and `debug`.
        module_folders: where `require` may find Lua files.
        full_depth: allows Lua's own depth of calls, on a thread with a large stack.
        max_steps, max_seconds: what each call from Python may spend.
        max_size: the bytes in one string; 64 MiB if steps or seconds are limited.
        max_memory: the bytes that the runtime may keep alive. 0 sets no limit for now.
        register_eval, register_builtins: lupa's options, which must be False.
    """

    lua_version = (5, 4)
    lua_implementation = "Lua 5.4"

    def __init__(
        self,
        encoding: str | None = "utf-8",
        *,
        version: str = "5.4",
        unpack_returned_tuples: bool = False,
        attribute_filter: AttributeFilter | None = None,
        full_library: bool = False,
        module_folders: Sequence[str | os.PathLike[str]] = (),
        full_depth: bool = False,
        max_steps: int | None = None,
        max_seconds: float | None = None,
        max_size: int | None = None,
        max_memory: int | None = None,
        register_eval: bool = False,
        register_builtins: bool = False,
    ) -> None:
        if register_eval or register_builtins:
            raise ValueError(
                "there is no `python` table; put what Lua needs in globals"
            )
        if isinstance(module_folders, str):
            raise TypeError("module_folders is a list of folders")
        limits = [
            each for each in (max_steps, max_seconds, max_size) if each is not None
        ]
        if not all(limit > 0 for limit in limits):
            raise ValueError("a limit must be above 0, or None")
        _check_memory(max_memory or 0)
        state = open_state(State(version=version_named(version)))
        major, minor = map(int, state.version.release.split("."))
        self.lua_version, self.lua_implementation = (major, minor), state.version.title
        if not full_library:
            confine(state)
        if module_folders:
            append(
                state.package[state.version.searchers_field],
                folder_searcher(module_folders),
            )
        if limits or max_memory is not None:
            from intopy.runtime.lua.sandbox.metered_library import meter_library

            state.meter = Meter(max_steps, max_seconds, max_size)
            meter_library(state, state.meter)
        if not state.trusts_code():
            store(state.globals["string"], "dump", None)
        self._bridge = Bridge(state, encoding, unpack_returned_tuples, attribute_filter)
        self._bridge.set_full_depth(full_depth)
        if state.meter is not None and max_memory is not None:
            state.meter.memory = memory = self._bridge.enter(MemoryLimit, state)
            memory.change(state.meter, max_memory or inf, used=0)
        self._closer = close_when_dropped(self._bridge)

    def eval(
        self, code: str | bytes, *arguments: object, name: str | None = None
    ) -> Dynamic:
        """The value of an expression, whose `...` is the arguments."""
        return self._bridge.call(self._load("return ", code, name), arguments)

    def execute(
        self, code: str | bytes, *arguments: object, name: str | None = None
    ) -> Dynamic:
        """Runs a chunk, whose `...` is the arguments, and gives what it returns."""
        return self._bridge.call(self._load("", code, name), arguments)

    def compile(self, code: str | bytes, name: str | None = None) -> LuaFunction:
        """A chunk as a function. `name` is as for Lua's `load`."""
        function: LuaFunction = self._bridge.to_python(self._load("", code, name))
        return function

    def require(self, name: str | bytes) -> Dynamic:
        """What Lua's `require` gives: a module, and at first where it came from."""
        return self._bridge.call(require, (name,))

    def globals(self) -> LuaTable[Dynamic, Dynamic]:
        return LuaTable(self._bridge, self._bridge.state.globals)

    def table(self, /, *items: object, **fields: object) -> LuaTable[Dynamic, Dynamic]:
        return self.table_from(items, fields, recursive=True)

    def table_from(
        self,
        *sources: Mapping[Dynamic, object] | Iterable[object],
        recursive: bool = False,
    ) -> LuaTable[Dynamic, Dynamic]:
        """One table with each mapping's entries and each iterable's items.

        Unless `recursive`, the lists and dicts inside stay Python's, and are shared.
        """
        bridge = self._bridge
        entries: list[tuple[object, object]] = []
        count = 0
        for source in sources:
            if isinstance(source, Mapping):
                entries += source.items()
            else:
                numbered = list(enumerate(source, count + 1))
                count += len(numbered)
                entries += numbered
        share = bridge.objects.shared
        rows = entries if recursive else ((key, share(it)) for key, it in entries)
        return LuaTable(bridge, bridge.lock.hold(bridge.table_of, rows))

    def get_memory_used(self, total: bool = False) -> int | None:
        """In bytes, with the library's if `total`. None without `max_memory`."""
        if (meter := self._bridge.state.meter) is None or meter.memory is None:
            return None
        return self._bridge.enter(meter.memory.used) + total * meter.memory.base

    def get_max_memory(self, total: bool = False) -> int | None:
        """0 if there is no limit for now. None without `max_memory`."""
        if (meter := self._bridge.state.meter) is None or meter.memory is None:
            return None
        most = meter.memory.most
        return 0 if most == inf else int(most) + total * meter.memory.base

    def set_max_memory(self, max_memory: int, total: bool = False) -> None:
        """0 lifts the limit. With `total`, the library counts against it."""
        if (meter := self._bridge.state.meter) is None or meter.memory is None:
            raise RuntimeError("max_memory must be given when the runtime is made")
        _check_memory(max_memory)
        memory = meter.memory
        most = max(max_memory - total * memory.base, 1) if max_memory else inf
        self._bridge.enter(lambda: memory.change(meter, most, memory.used()))

    def _load(self, prefix: str, code: str | bytes, name: str | None) -> Function:
        text = self._bridge.to_lua(code)
        if not isinstance(text, str):
            raise TypeError(f"Lua code must be str or bytes, not {type(code).__name__}")
        title = str(self._bridge.to_lua(name or "<python>"))
        return self._bridge.enter(_load, prefix + text, title, self._bridge.state)


def _check_memory(size: int) -> None:
    if not size >= 0:
        raise ValueError("max_memory must not be below 0")


def _load(text: str, name: str, state: State) -> Function:
    try:
        return load_string(text, name, state.globals)
    except LuaError as error:
        failure = LuaSyntaxError(str(error))
        # No limit interrupts the search for a hint, which parses for each version.
        if (
            isinstance(error, SyntaxFailure)
            and len(text) <= LONGEST_PROGRAM
            and (hint := error.version_hint('version="{}"'))
        ):
            failure.add_note(hint)
    raise failure


def lua_type(value: object) -> str | None:
    """The name of a Lua object's type, or None for a value that is Python's own."""
    if isinstance(value, LuaObject):
        return type_name(value.__value__)
    return None if lua_function_of(None, value) is None else "function"


def to_python(value: object) -> Dynamic:
    """A deep copy of a table, or of a module's, as lists and dicts. Others stay."""
    if type(value) is tuple:
        return tuple(map(to_python, value))
    if isinstance(value, ModuleType):
        value = getattr(type(value), "lua_exports", value)
        if isinstance(value, LuaObject):
            value = value.__bridge__.to_python(value.__value__)
    if isinstance(value, LuaObject) and lua_type(value) == "table":
        return LuaTable(value.__bridge__, value.__value__).to_python()
    return value
