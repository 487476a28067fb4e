"""The globals that Lua 5.5 changes."""

from intopy.runtime.lua.operations import loops

_VERSION = "Lua 5.5"
pairs = loops.closing_pairs
