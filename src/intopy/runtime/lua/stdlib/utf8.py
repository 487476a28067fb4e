"""Lua's `utf8` library."""

from intopy.runtime.lua.library.strings.utf8_functions import (
    CHARACTER_PATTERN as charpattern,
)
from intopy.runtime.lua.library.strings.utf8_functions import char, codepoint, codes
from intopy.runtime.lua.library.strings.utf8_functions import lua_len as len
from intopy.runtime.lua.library.strings.utf8_functions import lua_offset as offset

__all__ = [
    "char",
    "charpattern",
    "codepoint",
    "codes",
    "len",
    "offset",
]
