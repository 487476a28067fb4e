"""The globals that Lua 5.5 changes."""

_VERSION = "Lua 5.5"
