"""Importing a readable file, whose chunk is the module's own top level.

No frame of the runtime surrounds such a chunk, to catch its errors or to skip it if it
has already run. So its errors are converted as they leave `import`, and `require` loads
it through `import`.
"""

from __future__ import annotations

import os
import sys
from _thread import get_ident
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec

from intopy.runtime.lua.core.stack import CHUNK_KEY, ChunkInfo
from intopy.runtime.lua.core.switching import enter_state, make_current, return_to
from intopy.runtime.lua.core.values import Results, Value
from intopy.runtime.lua.interop.bridge import Bridge
from intopy.runtime.lua.interop.callbacks import callback
from intopy.runtime.lua.interop.errors import LUA_FAILURES, to_python_error
from intopy.runtime.lua.operations.calls import callee
from intopy.runtime.lua.operations.indexing import index, store
from intopy.runtime.lua.startup.importing import check_edits


def enter_module(bridge: Bridge, namespace: dict[str, object]) -> None:
    """Locks a state of imports and makes it current, until `import` is done."""
    lock, spec = bridge.lock, namespace.get("__spec__")
    lock.hold(_require_by_import, bridge)
    chunk = namespace[CHUNK_KEY]
    assert isinstance(chunk, ChunkInfo)
    chunk.is_entry = not bridge.is_running()
    if type(spec) is not ModuleSpec or not vars(spec).get("_initializing"):
        # Nothing tells when a reload or an `exec` ends.
        if chunk.is_entry:
            make_current(bridge.state)
        return
    outer = enter_state(bridge.state) if chunk.is_entry else None
    is_nested = lock.owner == get_ident()
    lender: list[int] = []

    class ObservedSpec(ModuleSpec):
        def __setattr__(self, name: str, value: object) -> None:
            super().__setattr__(name, value)
            # `import` clears this in a `finally` around the module's code.
            if name == "_initializing":
                object.__setattr__(self, "__class__", ModuleSpec)
                try:
                    _convert_failure(bridge, self.name)
                    if self.name in sys.modules:
                        bridge.enter(check_edits, namespace)
                finally:
                    if not is_nested:
                        lock.release(lender)
                    if outer is not None:
                        return_to(outer)

    spec.__class__ = ObservedSpec
    if not is_nested:
        lock.acquire(get_ident(), lender)


def _convert_failure(bridge: Bridge, name: str) -> None:
    error = sys.exception()
    if name not in sys.modules and isinstance(error, LUA_FAILURES):
        failure = to_python_error(bridge, error)
        raise failure from failure.__cause__


@cache
def _require_by_import(bridge: Bridge) -> None:
    """Makes `require` use `import` for a file that both can find, so it runs once."""
    searchers = bridge.state.package[bridge.state.version.searchers_field]
    search_files = callee(index(searchers, 2))

    def search(name: Value = None, *_: Value) -> Results:
        found = search_files(name)
        if type(found) is tuple and type(name) is str and _awaits_import(bridge, name):
            return callback(bridge, lambda *_: _import(name)), *found[1:]
        return found

    store(searchers, 2, search)


def _awaits_import(bridge: Bridge, name: str) -> bool:
    path = bridge.state.module_files.get(name, "")
    if name not in sys.modules and path.endswith(".py"):
        with suppress(ImportError, ValueError):
            spec = find_spec(name)
            return spec is not None and os.path.abspath(spec.origin or "") == path
    return False


def _import(name: str) -> object:
    return getattr(type(import_module(name)), "lua_exports", None)
