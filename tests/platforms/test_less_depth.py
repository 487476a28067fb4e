"""Where a large stack or a thread can't be had, there is only less depth."""

import sys

import pytest
from command_line import output_of, python, write

OVERFLOWS = """
local depth = 0
local function plain() depth = depth + 1 return 1 + plain() end
local function passing(...) return 1 + passing(...) end
local indexed = setmetatable({}, {__index = function(t) return t.x + 1 end})
for _, f in ipairs({plain, passing, function() return indexed.x end}) do
  assert(select(2, pcall(f, 1)):find("stack overflow"))
end
assert(load("return " .. ("{"):rep(190) .. ("}"):rep(190)))
return depth
"""
SYSTEMS = {
    "a cap of 400 MB": pytest.param(
        "import resource; resource.setrlimit(resource.RLIMIT_AS, [400_000_000] * 2)",
        20_000,
        marks=pytest.mark.skipif(sys.platform != "linux", reason="no such cap here"),
    ),
    "small stacks": (
        """
import _thread
def stack_size(size=0, real=_thread.stack_size):
    if size > 20 << 20:
        raise ValueError("size not valid")
    return real(size)
_thread.stack_size = stack_size""",
        10_000,
    ),
    "no threads": (
        """
import _thread, threading
def refuse(*_):
    raise RuntimeError("can't start new thread")
_thread.start_new_thread = threading.Thread.start = refuse""",
        900,
    ),
}
on_each_system = pytest.mark.parametrize(
    ("system", "least"), SYSTEMS.values(), ids=SYSTEMS
)


def command(system, *words):
    script = f"{system}\nimport sys, intopy.cli; sys.exit(intopy.cli.main())"
    return output_of(python("-c", script, *words))


@pytest.fixture(autouse=True)
def source(workspace, cache_folder):
    write({"deep.lua": OVERFLOWS})


@on_each_system
def test_a_program_runs(system, least):
    assert int(command(system, "run", "-e", "print(dofile('deep.lua'))")) > least


@on_each_system
def test_a_call_at_full_depth_runs(system, least):
    script = f"""{system}
from intopy.lua import LuaRuntime
print(LuaRuntime(full_depth=True).execute(open("deep.lua").read()))"""
    assert int(output_of(python("-c", script))) > least


@on_each_system
def test_deep_input_is_transpiled(system, least):
    write({"nested.lua": f"local a = #arg print({'1 + (a + ' * 60}a{')' * 60})"})
    command(system, "transpile", "nested.lua", "-o", "nested.py")
    assert output_of(python("nested.py")) == "60\n"
