"""Pyodide has no threads and no greenlet. `make test-pyodide` runs these under Node."""

import os
import shutil
from pathlib import Path

import pytest
from command_line import ROOT, command, intopy, output_of, write

PYODIDE = os.environ.get("PYODIDE")
pytestmark = [
    pytest.mark.skipif(not PYODIDE, reason="PYODIDE doesn't name npm's package"),
    pytest.mark.usefixtures("workspace"),
]
OVERFLOWS = """
for _, body in ipairs({
  "1 + f()", "1 + f(...)", "setmetatable({}, {__index = f}).x + 1",
  "setmetatable({}, {__call = f})() + 1", "setmetatable({}, {__eq = f}) == {}",
  "('a'):gsub('a', f) .. ''",
}) do
  local chunk = load("local function f(...) return " .. body .. " end f()")
  assert(select(2, pcall(chunk)):find("stack overflow"))
end
"""


def run(script):
    return command(
        ["node", Path(__file__).parent / "pyodide.mjs", PYODIDE, ROOT, script]
    )


def host(code):
    write({"host.py": code})
    return output_of(run("host.py"))


@pytest.mark.parametrize("options", [[], ["-O"]])
@pytest.mark.parametrize(
    "case", ["integer_wraparound", "operator_metamethods", "error_variable_names"]
)
def test_a_generated_file_prints_what_lua_does(case, options):
    shutil.copy(ROOT / f"golden/lua/{case}.lua", ".")
    output_of(intopy("transpile", f"{case}.lua", "-o", "out.py", *options))
    assert output_of(run("out.py")) == (ROOT / f"golden/lua/{case}.out").read_text()


def test_a_program_gets_errors_for_overflows_and_coroutines():
    write({"a.lua": OVERFLOWS + "coroutine.wrap(print)"})
    output_of(intopy("transpile", "a.lua", "-o", "a.py"))
    status, _, errors = run("a.py")
    assert status == 1 and "a.lua:10: coroutines are not available" in errors


@pytest.mark.parametrize("options", ["", "full_depth=True", "max_steps=10**7"])
def test_a_runtime_works(options):
    assert host(f"""
import sys
from intopy.lua import LuaRuntime
lua, limit = LuaRuntime({options}), sys.getrecursionlimit()
lua.execute({OVERFLOWS!r})
lua.execute("return " + "{{" * 190 + "}}" * 190)
print(lua.eval("function(f) return f(1 << 40) end")(lambda n: n + 1))
print(lua.eval("select(2, pcall(coroutine.create, type))")[:28])
assert sys.getrecursionlimit() == limit
""") == "1099511627777\ncoroutines are not available\n"


def test_data_files_work():
    write({"computed.lua": "local n = 2 return {size = n * 3}"})
    assert host("""
from intopy import lua
for value in ([1], {"a": [1, 2.5]}):
    lua.dump(value, "save.lua")
print(lua.load("save.lua"), lua.load("computed.lua"))
""") == "{'a': [1, 2.5]} {'size': 6}\n"
