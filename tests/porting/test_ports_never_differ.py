"""With no run to verify it, a port still prints what Lua prints, or raises."""

import os
import subprocess
import sys

import pytest
from command_line import ROOT, not_under_wine

from intopy.emit.ports import Run, Unportable
from intopy.languages.lua.porting.driver import LuaPorter
from intopy.languages.lua.porting.project import read_project

pytestmark = not_under_wine

CLASSES = """
local Base = {}
Base.__index = Base
function Base.new() return setmetatable({n = 1}, Base) end
function Base:__tostring() return "base" end
local Part = setmetatable({}, Base)
Part.__index = Part
function Part.new() return setmetatable({n = 2}, Part) end
"""


def run_port(folder, main, is_recorded=False, **others):
    write_port(folder, main, is_recorded, **others)
    return run_ported(folder)


def write_port(folder, main, is_recorded=False, **others):
    files = {f"{name}.lua": text.encode() for name, text in others.items()}
    files["main.lua"] = main.encode()
    for name, text in files.items():
        (folder / name).write_bytes(text)
    porter = LuaPorter(read_project(folder, files, [Run("main.lua")]))
    if is_recorded:
        porter.record(Run("main.lua"))
    try:
        draft = porter.translate(frozenset())
    except Unportable as refusal:
        draft = porter.translate(frozenset({refusal.cause}))
    (folder / "ported").mkdir()
    for name, text in dict(draft.files).items():
        (folder / "ported" / name).write_text(text)


def run_ported(folder, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "ported.main", *arguments],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(folder)},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    "name",
    [
        "break_frees_locals",
        "loop_frees_its_iterator",
        "environments_by_upvalue",
        "tostring_of_constants",
    ],
)
def test_code_that_inspects_lua(name, tmp_path):
    program = ROOT / "golden" / "lua" / f"{name}.lua"
    ended = run_port(tmp_path, program.read_text())
    assert ended.stdout == program.with_suffix(".out").read_text()


def test_a_protected_call_takes_one_of_any_number_of_results(tmp_path):
    main = """local function pass(...) return ... end
        local ok, value = pcall(pass, table.unpack(setmetatable({7, 8}, {})))
        print(ok, value)"""
    assert run_port(tmp_path, main).stdout == "true\t7\n"


def test_inserting_nil_adds_nothing(tmp_path):
    ended = run_port(tmp_path, "local e = {} table.insert(e, 1, nil) print(#e)")
    assert ended.stdout == "0\n"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (r'local s = "a\0b" print(("%5s"):format(s))', "contains zeros"),
        (r'print(("%-s"):format("a\0b"))', "contains zeros"),
        (CLASSES + "print(Part.new())", "does not inherit"),
        (
            CLASSES + "print(setmetatable({Part}, {__mode = 'k'})[1])",
            "can't be turned into a string",
        ),
    ],
    ids=["width", "flag", "instance", "class"],
)
def test_text_that_python_would_give_otherwise(code, reason, tmp_path):
    ended = run_port(tmp_path, code)
    assert ended.stdout == ""
    assert reason in ended.stderr


@pytest.mark.parametrize(
    "call",
    [
        "pcall(m.add, {})",
        "xpcall(m.add, tostring, {})",
        "coroutine.resume(coroutine.create(m.add), {})",
    ],
)
def test_exact_code_gets_no_python_line(call, tmp_path):
    main = f"local m = require 'm' debug.getupvalue(print, 1) print({call})"
    module = "local m = {} function m.add(x) return x + 1 end return m"
    ended = run_port(tmp_path, main, m=module)
    assert ended.stdout == ""
    assert "word this error differently" in ended.stderr


def test_a_script_runs_once_when_a_module_imports_its_class(tmp_path):
    main = """
    local m = require 'm'
    print('once')
    local function make(n) local item = {count = n} return item end
    local first = make(3)
    print(m.size(first), first.count)
    """
    module = """
    local m = {}
    io.write('')
    function m.size(item)
      local back = setmetatable({item}, {__mode = 'k'})[1]
      if item.count > 5 then back = item end
      return m.count(back) + m.count(item)
    end
    function m.count(item) return item.count end
    return m
    """
    assert run_port(tmp_path, main, True, m=module).stdout == "once\n6\t3\n"
    assert "main.Item" in (tmp_path / "ported" / "m.py").read_text()


TYPED = """
local m = {}
local Shape = {}
Shape.__index = Shape
function Shape.new() return setmetatable({sides = 3}, Shape) end
function m.shape() return Shape.new() end
local Root = {}
Root.__index = Root
function Root:extend()
  local c = {super = self} c.__index = c return setmetatable(c, self)
end
function Root:new() return setmetatable({}, self) end
local Leaf = Root:extend()
function m.leaf() return Leaf:new() end
function m.add(x) return x + 1 end
function m.shout(text) return text:upper() .. math.floor(1.5) end
function m.hold(weak, action, is_needed)
  do local gone = setmetatable({}, {}) weak[1] = is_needed and weak or gone end
  action()
end
return m
"""
# Each is Lua from outside the port, with what it must print or the port's complaint.
OUTSIDE = {
    "for key in pairs(getmetatable(m.shape())) do io.write(#key == 3 and key or '') "
    "end print()": "new",
    "for _ in pairs(getmetatable(m.leaf())) do end": "can't list the members",
    "print(m.leaf().super)": "has no 'super'",
    "xpcall(m.add, function(e) print(e) end, {})": "word this error differently",
    "pcall(function() local _ <close> = setmetatable({}, {__close = print}) "
    "m.add({}) end)": "word this error differently",
    "print(debug.getinfo(2))": "can't show the calls",
    "print((select(2, xpcall(error, debug.traceback, 'x')):sub(1, 1)))": "x",
    "print(debug.getinfo(m.add).what)": "can't look into",
    "print(debug.getupvalue(m.shape, 1))": "can't look into",
    "debug.setmetatable(true, {})": "would ignore this metatable",
    "math.floor = math.ceil": "would miss this change to 'floor'",
    "rawset(string, 'upper', string.lower)": "would miss this change to 'upper'",
    "getmetatable('').__index = {}": "would miss this change to '__index'",
    "m.hold(setmetatable({}, {__mode = 'v'}), collectgarbage)": "may have collected",
    "m.hold(setmetatable({}, {__mode = 'v'}), collectgarbage, true) print 'ok'": "ok",
    "math.ceil, string.trim = nil, print print(m.shout('a'))": "A1",
    "print(debug.getinfo(1, 'l').currentline + 41)": "42",
}


@pytest.fixture(scope="module")
def port_for_outside_lua(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    write_port(folder, "load(arg[1])(require 'm')", m=TYPED)
    return folder


@pytest.mark.parametrize(("code", "expected"), OUTSIDE.items())
def test_lua_that_inspects_typed_code(code, expected, port_for_outside_lua):
    ended = run_ported(port_for_outside_lua, f"local m = ... {code}")
    if ended.returncode:
        assert ended.stdout == ""
        assert "PortError: " in ended.stderr
        assert expected in ended.stderr
    else:
        assert ended.stdout == f"{expected}\n"


def test_an_exact_module_has_luas_lines_if_code_may_catch_its_errors(tmp_path):
    module = "if not arg then return end\nreturn function() error('no') end"
    ended = run_port(tmp_path, "print(pcall((require 'm')))", m=module)
    assert ended.stdout == "false\t./m.lua:2: no\n"


def test_a_modules_unused_variable_dies_with_its_chunk(tmp_path):
    module = """
    local weak = setmetatable({}, {__mode = 'v'})
    local sample = setmetatable({}, {})
    weak[1] = sample
    return weak
    """
    main = "local weak = require 'm' collectgarbage() print(weak[1])"
    assert run_port(tmp_path, main, m=module).stdout == "nil\n"


def test_ordinary_input_that_the_run_lacked_does_not_raise(tmp_path):
    main = """
    local n = math.floor(tonumber(arg[1] or '1') or 1)
    local words, memo = {}, {}
    for i = 1, n do words[i] = "w" .. i end
    local function double(k)
      if not memo[k] then memo[k] = k * 2 end
      return memo[k]
    end
    local function named(word) return word or "none" end
    local function head()
      local first = words[1]
      if #words == 0 then return "empty" end
      return first:upper()
    end
    local function greeting(name) return name or "anyone" end
    local name = setmetatable({n > 0 and "ada" or nil}, {})[1]
    print(double(n), named(words[1]), head(), greeting(name), n == 9 or 3 == -4)
    """
    write_port(tmp_path, main, True)
    assert run_ported(tmp_path, "0.5").stdout == "0\tnone\tempty\tanyone\tfalse\n"


def test_a_script_may_shift_its_arguments(tmp_path):
    main = "if arg[1] == '-v' then table.remove(arg, 1) end print(arg[1])"
    write_port(tmp_path, main)
    assert run_ported(tmp_path, "-v", "file").stdout == "file\n"


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        ("print(arg[1], arg[1]:byte(1))", "é\t195\n"),
        ("local words = {...} print(words[1], arg[1])", "é\té\n"),
    ],
)
def test_arguments_beyond_ascii(main, expected, tmp_path):
    write_port(tmp_path, main)
    assert run_ported(tmp_path, "é").stdout == expected


def test_a_modules_counter_keeps_its_last_value(tmp_path):
    module = """
    local m = {}
    m.count = 0
    for _, size in ipairs({5, 6}) do
      print(m.count + size)
      m.count = m.count + 1
    end
    return m
    """
    ended = run_port(tmp_path, "print(require('m').count)", m=module)
    assert ended.stdout == "5\n7\n2\n"


def test_a_negative_numeral_is_compared_with_nil_without_a_warning(tmp_path):
    write_port(tmp_path, "print(nil == -4, -4 ~= false, -1 == true)")
    ended = run_ported(tmp_path)
    assert (ended.stdout, ended.stderr) == ("false\ttrue\tfalse\n", "")
