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
    return subprocess.run(
        [sys.executable, "-m", "ported.main"],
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
