"""The globals that Lua 5.3 changes."""

_VERSION = "Lua 5.3"
warn = None
