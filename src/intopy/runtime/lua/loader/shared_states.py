"""The states that imported modules share, one for each version of Lua."""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.state import DEFAULT_STATE, State
from intopy.runtime.lua.core.versions import Version
from intopy.runtime.lua.metatables.classes import TableClasses

_others: Final[dict[Version, State]] = {}


def shared_state(version: Version) -> State:
    """It has its classes, but may have no library yet: see `startup.opening`."""
    if version is DEFAULT_STATE.version:
        return DEFAULT_STATE
    if version not in _others:
        state = State(version=version)
        state.classes = TableClasses()
        _others.setdefault(version, state)
    return _others[version]
