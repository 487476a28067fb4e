"""What the `debug` table holds."""

from intopy.runtime.lua.library.debug_info import getinfo, traceback
from intopy.runtime.lua.library.debug_values import (
    debug,
    gethook,
    getlocal,
    getmetatable,
    getregistry,
    getupvalue,
    getuservalue,
    setcstacklimit,
    sethook,
    setlocal,
    setmetatable,
    setupvalue,
    setuservalue,
    upvalueid,
    upvaluejoin,
)

__all__ = [
    "debug",
    "gethook",
    "getinfo",
    "getlocal",
    "getmetatable",
    "getregistry",
    "getupvalue",
    "getuservalue",
    "setcstacklimit",
    "sethook",
    "setlocal",
    "setmetatable",
    "setupvalue",
    "setuservalue",
    "traceback",
    "upvalueid",
    "upvaluejoin",
]
