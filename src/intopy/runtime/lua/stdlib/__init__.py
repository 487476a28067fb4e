"""What Lua's standard library contains: the basic functions here, a module a table.

A name that is a keyword of Python's ends in an underscore.
"""

from typing import Final

from intopy.runtime.lua.library.base import (
    getmetatable,
    rawequal,
    rawget,
    rawlen,
    rawset,
    select,
    setmetatable,
    tonumber,
    tostring,
)
from intopy.runtime.lua.library.base import lua_print as print
from intopy.runtime.lua.library.base import lua_type as type
from intopy.runtime.lua.library.errors import error, pcall, warn, xpcall
from intopy.runtime.lua.library.errors import lua_assert as assert_
from intopy.runtime.lua.library.garbage_collection import collectgarbage
from intopy.runtime.lua.library.loading import dofile, load, loadfile
from intopy.runtime.lua.library.packages import require
from intopy.runtime.lua.operations.loops import ipairs, pairs
from intopy.runtime.lua.operations.loops import lua_next as next

_VERSION: Final = "Lua 5.4"

__all__ = [
    "_VERSION",
    "assert_",
    "collectgarbage",
    "dofile",
    "error",
    "getmetatable",
    "ipairs",
    "load",
    "loadfile",
    "next",
    "pairs",
    "pcall",
    "print",
    "rawequal",
    "rawget",
    "rawlen",
    "rawset",
    "require",
    "select",
    "setmetatable",
    "tonumber",
    "tostring",
    "type",
    "warn",
    "xpcall",
]
