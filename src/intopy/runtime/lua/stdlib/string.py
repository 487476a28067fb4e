"""Lua's `string` library."""

from intopy.runtime.lua.library.dumping import dump
from intopy.runtime.lua.library.string_basics import (
    byte,
    char,
    lower,
    rep,
    reverse,
    sub,
    upper,
)
from intopy.runtime.lua.library.string_basics import lua_len as len
from intopy.runtime.lua.library.string_format import lua_format as format
from intopy.runtime.lua.library.string_pack import pack, packsize, unpack
from intopy.runtime.lua.library.string_replace import gsub
from intopy.runtime.lua.library.string_search import find, gmatch, match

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
