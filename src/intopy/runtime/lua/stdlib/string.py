"""Lua's `string` library."""

from intopy.runtime.lua.library.strings.basics import (
    byte,
    char,
    lower,
    rep,
    reverse,
    sub,
    upper,
)
from intopy.runtime.lua.library.strings.basics import lua_len as len
from intopy.runtime.lua.library.strings.formatting import lua_format as format
from intopy.runtime.lua.library.strings.packing import pack, packsize, unpack
from intopy.runtime.lua.library.strings.replacing import gsub
from intopy.runtime.lua.library.strings.searching import find, gmatch, match
from intopy.runtime.lua.loader.dumping import dump

__all__ = [
    "byte",
    "char",
    "dump",
    "find",
    "format",
    "gmatch",
    "gsub",
    "len",
    "lower",
    "match",
    "pack",
    "packsize",
    "rep",
    "reverse",
    "sub",
    "unpack",
    "upper",
]
