"""The Lua files that ported packages stand in for.

Typed code has no state of its own, so all ports share the default one.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Final

from intopy.runtime.lua.core.errors import LuaError
from intopy.runtime.lua.core.state import DEFAULT_STATE, current_state
from intopy.runtime.lua.core.values import Function, Value, from_text
from intopy.runtime.lua.streams.system import to_path

# By a file's path in its project, and then by package. Each takes the name that the
# file was asked for by, and an `_ENV`.
LOADERS: Final[dict[str, dict[str, Callable[[str, Value], Function]]]] = {}
# For each exact module's real path, that of its Lua file in the project.
EXACT_SOURCES: Final[dict[str, str]] = {}
# What `require` passes to an exact module that it is importing, by its Lua file.
IMPORT_ARGUMENTS: Final[dict[str, tuple[Value, ...]]] = {}


def is_ported(file_name: str) -> bool:
    return bool(_loaders_of(file_name))


def load_ported(file_name: str, environment: Value) -> Function:
    loaders = _loaders_of(file_name)
    if len(loaders) > 1:
        packages = from_text(" and ".join(loaders))
        raise LuaError(f"{file_name} has more than one port, in {packages}")
    return next(iter(loaders.values()))(file_name, environment)


def exact_source_of(python_path: str) -> str | None:
    return EXACT_SOURCES.get(os.path.realpath(python_path)) if EXACT_SOURCES else None


def _loaders_of(file_name: str) -> dict[str, Callable[[str, Value], Function]]:
    """The current folder stands for the project's."""
    if LOADERS and current_state() is DEFAULT_STATE:
        with suppress(OSError, ValueError):
            file = os.path.relpath(to_path(file_name)).replace(os.sep, "/")
            return LOADERS.get(file, {})
    return {}
