"""Runs a Lua file with abstra-lua, with its limit on instructions out of reach."""

import sys
from importlib import import_module
from pathlib import Path

session = import_module("abstra_lua").LuaSession(max_instructions=10**12)
print(session.execute(Path(sys.argv[1]).read_text()))
