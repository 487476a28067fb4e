"""Notes which places of Lua's library a recorded run changes."""

from __future__ import annotations

from intopy.languages.lua.primitives import primitives_of
from intopy.runtime.lua.core.state import State
from intopy.runtime.lua.core.values import Table, Value
from intopy.runtime.lua.metatables.metatable_cache import cache_of


def watch_library(state: State) -> set[str]:
    """Gives a set that gets each such path, as `tostring` or `math.floor`."""
    paths: set[str] = set()

    tables = {
        f"{name}.": state.globals[name]
        for name in primitives_of(state.version).all_modules
    }
    for prefix, table in {**tables, "": state.globals}.items():
        if isinstance(table, Table):
            _watch(table, prefix, paths)
    return paths


def _watch(table: Table, prefix: str, paths: set[str]) -> None:
    cache = cache_of(table)
    original, earlier = dict(cache.entries), cache.listener

    def note(key: Value) -> None:
        if earlier is not None:
            earlier(key)
        # Code that restores a saved copy stores what is there already.
        is_changed = cache.entries.get(key) is not original.get(key)
        if is_changed and type(key) is str and key.isidentifier():
            paths.add(prefix + key)

    cache.listener = note
    cache.untracked.clear()
