"""What the `coroutine` table holds."""

from intopy.runtime.lua.library.coroutines import (
    close,
    create,
    isyieldable,
    resume,
    running,
    status,
    wrap,
)
from intopy.runtime.lua.library.coroutines import lua_yield as yield_

__all__ = [
    "close",
    "create",
    "isyieldable",
    "resume",
    "running",
    "status",
    "wrap",
    "yield_",
]
