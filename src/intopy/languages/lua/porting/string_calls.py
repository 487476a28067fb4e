"""Runs the library's simplest string functions on constants, while translating."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, TypeAlias

from intopy.runtime.lua.core.exceptions import LuaError
from intopy.runtime.lua.core.state import State, active_state
from intopy.runtime.lua.core.values import Results, false, true
from intopy.runtime.lua.core.versions import Version
from intopy.runtime.lua.library.strings import basics, replacing, searching

Plain: TypeAlias = str | float | bool | None

_FUNCTIONS: Final[dict[str, Callable[..., Results]]] = {
    "find": searching.find,
    "gsub": replacing.gsub,
    "len": basics.lua_len,
    "lower": basics.lower,
    "match": searching.match,
    "sub": basics.sub,
    "upper": basics.upper,
}
# Enough for a name or a path. A pattern may take very long over more.
_LONGEST: Final = 200


def call_string_function(
    version: Version, name: str, arguments: Sequence[Plain]
) -> list[Plain] | None:
    """None for any other function, or if the call fails."""
    function = _FUNCTIONS.get(name)
    if function is None or any(len(str(each)) > _LONGEST for each in arguments):
        return None
    if float in map(type, arguments):
        # Its text, and its use as a position, depend on the version of Lua.
        return None
    values = [(true if it else false) if type(it) is bool else it for it in arguments]
    # The library asks the running state how its version matches patterns.
    outer = active_state.set(State(version=version))
    try:
        results = function(*values)
    except LuaError:
        return None
    finally:
        active_state.reset(outer)
    listed = results if isinstance(results, tuple) else (results,)
    return [each if isinstance(each, (str, int, float)) else None for each in listed]
