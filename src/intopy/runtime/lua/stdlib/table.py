"""Lua's `table` library."""

from intopy.runtime.lua.library.sequences import (
    concat,
    insert,
    move,
    pack,
    remove,
    unpack,
)
from intopy.runtime.lua.library.sorting import sort

__all__ = ["concat", "insert", "move", "pack", "remove", "sort", "unpack"]
