"""The globals that Lua 5.2 changes."""

_VERSION = "Lua 5.2"
