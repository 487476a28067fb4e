"""The globals that Lua 5.1 changes."""

_VERSION = "Lua 5.1"
