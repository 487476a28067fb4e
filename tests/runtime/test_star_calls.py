"""Recursion meets Python's limit, though each of its calls passes on `...`."""

import importlib.util

import pytest

import intopy
from intopy.lua import LuaRuntime

# It ends by itself, far past the limit, so that a failure can't take all memory.
RUNAWAY = """
local depth = 0
local function again(...)
  depth = depth + 1
  if depth < 100000 then again(...) end
end
return {outcome = select(2, pcall(again, 1, 2))}
"""


def test_in_a_loaded_chunk():
    assert LuaRuntime().execute(RUNAWAY)["outcome"].endswith("stack overflow")


@pytest.mark.parametrize("optimise", [False, True])
def test_in_an_imported_file(optimise, tmp_path):
    name = f"runaway_{optimise}"
    path = tmp_path / f"{name}.py"
    text = intopy.transpile(RUNAWAY, name=f"{name}.lua", optimise=optimise)
    path.write_text(text, encoding="utf-8")
    spec = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.outcome.endswith("stack overflow")
