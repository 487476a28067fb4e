"""The exceptions that Python's callers of Lua code see."""

from __future__ import annotations

# The value of Lua's memory error.
NO_MEMORY = "not enough memory"


class LuaError(Exception):
    """A Lua error. `value` is what Lua raised, and `traceback` lists Lua's lines."""

    __module__ = "intopy.lua"

    value: object
    traceback = ""

    def __init__(self, message: object = "") -> None:
        super().__init__(message)
        self.value = message


class LuaSyntaxError(LuaError):
    """Source that Lua would refuse."""

    __module__ = "intopy.lua"


class LuaLimitError(LuaError):
    """A script was stopped. `value` names the limit: "steps", "time" or "size"."""

    __module__ = "intopy.lua"


class LuaMemoryError(LuaLimitError, MemoryError):
    """A script ran out of memory, and no `pcall` of its own caught that."""

    __module__ = "intopy.lua"


class LuaDataError(LuaError, ValueError):
    """Data that the other side can't hold. `keys` leads to it from the top."""

    __module__ = "intopy.lua"

    keys: tuple[object, ...] = ()


class PortError(Exception):
    """A value doesn't fit the types that a port declares. No `pcall` catches it.

    It is no `TypeError`, which optimised code would take for a failed speculation.
    """

    __module__ = "intopy.ported"
