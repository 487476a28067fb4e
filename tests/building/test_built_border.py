"""Lua's code and Python's find a built port to be as the interpreted one."""

from pathlib import Path

import pytest
from built_packages import build_files
from command_line import output_of

PORTING = Path(__file__).parents[1] / "porting"
FOLDER = PORTING / "border"
MODULES = ["typed_values", "dynamic_parts", "tail_calls", "python_callers"]
OUTSIDE = """
from .python_callers import describe


def described() -> str:
    return describe("é")
"""
# It only names a class whose initialiser converts.
BYSTANDER = """
from .python_callers import Box


def same(box: Box) -> Box:
    return box
"""
PATCHING = """
from unittest import mock


class Van:
    def load(self) -> int: return 1
    def twice(self) -> int: return self.load() * 2


class Bus:
    def load(self) -> int: return 1
    def twice(self) -> int: return self.load() * 2


def patched() -> tuple[int, int]:
    Bus.load = lambda self: 7  # type: ignore
    with mock.patch.object(Van, "load", lambda self: 5):
        return Van().twice(), Bus().twice()
"""
# The border's own tests import two of the modules by their bare names.
PRELUDE = """
import runpy, sys
from sample import dynamic_parts, typed_values
assert not hasattr(typed_values.total, "__code__")
sys.modules.update(dynamic_parts=dynamic_parts, typed_values=typed_values)
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    files = {f"{name}.py": (FOLDER / f"{name}.py").read_bytes() for name in MODULES}
    return build_files(
        tmp_path_factory.mktemp("border"),
        files
        | {"patching.py": PATCHING, "outside.py": OUTSIDE, "bystander.py": BYSTANDER},
        interpreted=["tail_calls.py", "outside.py"],
    )


def test_scripts_give_what_they_give_interpreted(built, workspace, monkeypatch):
    """`test_border_against_lua.py` compares those with lua5.4."""
    monkeypatch.setenv("LUA_PATH", f"{FOLDER}/?.lua;;/usr/share/lua/5.3/?.lua")
    names = ["libraries", "containers", "objects", "lifetimes", "random_operations"]
    arguments = ["optimised", *(str(FOLDER / f"{name}.lua") for name in names)]
    run = f"runpy.run_path({str(FOLDER / 'run_scripts.py')!r})"
    interpreted = PRELUDE.replace("assert not", "assert")

    expected = output_of(built.run_source("-c", interpreted + run, *arguments))
    assert output_of(built.run("-c", PRELUDE + run, *arguments)) == expected


def test_typed_code_may_replace_a_method_beside_dynamic_code(built):
    text = "from sample.patching import patched; print(*patched())"
    assert output_of(built.run("-c", text)) == "10 14\n"


def test_the_borders_checks_hold(built):
    # The first calls compiled code with no front. The others start a new Python.
    left_out = "pythons_line or no_runtime or uncaught or have_arg"
    arguments = [str(PORTING / "test_border_checks.py"), "-k", f"not ({left_out})"]
    run = "import pytest; sys.exit(pytest.main(sys.argv[1:]))"
    status, output, _ = built.run("-c", PRELUDE + run, "-q", *arguments)
    assert status == 0, output


CALLER = """
import copy, inspect, pickle
from unittest import mock
from sample import outside, python_callers as m
from sample.python_callers import Box, Pair, describe, either

print(describe("é"), describe(True), describe(value=[1], width=5), describe(2.5, 1))
print(m.inner_calls(), outside.described(), m.shout("é x"))
box = Box("é")
print(box.size(), box("é"), box(False), box.measure("é", True), Box.kind(False))
print(Box.of(True).size(), Box(content=False).size(), Pair("k", True).text())
values = [True, "é"]
print(m.tally(values), values)
for each in (m.double, m.describe, Box, Box.size, box.size, Pair):
    parameters = inspect.signature(each).parameters.values()
    print(repr(each.__doc__), *(it.name for it in parameters))
print(inspect.signature(m.double).parameters["times"].default, Box.__annotations__)
tally = m.tally
with mock.patch.object(m, "tally", len):
    print(m.tally("abc"))
print(m.tally is tally, m.describe is describe)
print(pickle.loads(pickle.dumps(either)) is copy.copy(either))
for value in (1, 2.5, 2**63 - 1, "a", "é", True, False, None, values, {"a": 1}):
    print(either(value), either(False, value) == value, end=" ")
print(either(values) is values, either.__name__, either(second=True, first=None))
print(m.rejects(m.same, False), m.rejects_nil(either))
print(m.called(box.measure, 'é') == box.measure('é'), m.called(Box.of, 1).size())
for arguments in [(2**63,), (), (1, 2, 3), ([], 2**63)]:
    try:
        either(*arguments)
    except Exception as error:
        print(type(error).__name__)
"""
DOUBLE = 'Doubles a "number", or thrice??) it.\n\n    Même en français.\n    '
CALLED = f"""\
string 2 boolean tru table table number 2
{["string 2"] * 9} string 2 é X
string 2 string 2 boolean fal string 2 boolean tru boolean fal
boolean tru boolean fal boolean tru
2 [True, 'é', False]
{DOUBLE!r} number times
'Its type and its size.' value width
'Holds anything.' content
'Says what it holds.' self
'Says what it holds.'
'Two things.' key value
2 {{'content': 'Value', 'title': 'ClassVar[str]'}}
3
True True
True
1 True 2.5 True {2**63 - 1} True a True é True True True 2 True 2 True \
[True, 'é', False] True {{'a': 1}} True True either True
True True
True number 1
PortError
TypeError
TypeError
PortError
"""


@pytest.mark.parametrize("form", ["run", "run_source"])
def test_python_calls_it(built, form):
    output = output_of(getattr(built, form)("-X", "utf8", "-c", CALLER))
    # From 3.13, Python's compiler removes a docstring's indentation.
    assert output.replace("\\n    ", "\\n") == CALLED.replace("\\n    ", "\\n")


SCRIPT = """
local m = ...
local function show(f, ...) print(attempt(f, ...)) end
local typed, dynamic = table.unpack(m.closures(2))
print(typed("é"), typed("a", nil, 1, "surplus"), dynamic {}, dynamic {seldom_named = 1})
show(typed, 1)

for _, class in ipairs {m.Meter, m.Tally} do
  local meter, other, calls = class.new(), class.new(), 0
  local step = meter.step
  function meter:step(by) calls = calls + 1 return step(self, by * 10) end
  print(meter:twice(), other:twice(), calls, rawget(meter, "step") ~= nil)
  meter.step = nil
  print(meter:twice(), calls, m.adders[1](), m.adders[2](5, "surplus"))
end

local box = setmetatable({content = "é"}, m.Box)
print(box:size(), box(true), m.Box.kind(1), m.Box:of(false):size(), (m.Box:label()))
print(m.second_call(m.Box.label, m.Box))

-- Lua would name its own lines here, so no pcall may read these messages.
show(m.broken, 1)
show(m.broken_rows())
show(m.broken_lambda())
show(dynamic)
show(m.reads_message)
show(m.blames_within)
show(function() m.blame() end)
"""
HOST = """
import sys
from intopy.ported import PortError, to_lua
from intopy.runtime.lua import call, spread
from sample import python_callers as m

def attempt(*arguments):
    try:
        return spread(m._ENV["pcall"](*arguments))[-1]
    except PortError:
        return "refused"

m._ENV["attempt"] = attempt
call(call(m._ENV["load"], to_lua(sys.argv[1]), "=script"), to_lua(m))
try:
    m.reads_message()
except PortError:
    print("refused")
"""
SCRIPTED = """\
éé\taa\tnil\t1
refused
40\t4\t2\ttrue
64\t2\t11\t7
40\t4\t2\ttrue
64\t2\t11\t7
string 2\tboolean tru\tnumber 1\tboolean fal\tbox
box
refused
refused
refused
refused
refused
refused
script:28: blamed
refused
"""


@pytest.mark.parametrize("form", ["run", "run_source"])
def test_lua_calls_it(built, form):
    ended = getattr(built, form)("-X", "utf8", "-c", HOST, SCRIPT)
    assert output_of(ended) == SCRIPTED
