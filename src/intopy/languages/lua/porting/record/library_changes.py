"""Notes which places of Lua's library a recorded run stores to."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from intopy.languages.lua.primitives import primitives_of
from intopy.runtime.lua.core.state import State
from intopy.runtime.lua.core.values import Table, Value
from intopy.runtime.lua.metatables.metatable_cache import cache_of


def watch_library(state: State) -> set[str]:
    """Gives a set that gets each such path, as `tostring` or `math.floor`."""
    paths: set[str] = set()

    def note(prefix: str, earlier: Callable[[Value], None] | None, key: Value) -> None:
        if earlier is not None:
            earlier(key)
        if type(key) is str and key.isidentifier():
            paths.add(prefix + key)

    tables = {f"{name}.": state.globals[name] for name in primitives_of().all_modules}
    for prefix, table in {**tables, "": state.globals}.items():
        if isinstance(table, Table):
            cache = cache_of(table)
            cache.listener = partial(note, prefix, cache.listener)
            cache.untracked.clear()
    return paths
