"""The helpers that Lua 5.1 changes."""

from intopy.runtime.lua.operations import operators

length = operators.length_without_event
