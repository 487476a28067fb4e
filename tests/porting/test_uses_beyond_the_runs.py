"""A port takes its runs as a guide, and still serves ordinary uses that they lack."""

import subprocess
import sys

from command_line import not_under_wine
from test_ports_never_differ import run_ported, write_port

pytestmark = not_under_wine

FRAMEWORK = """
local function expose(name, value) _G[name] = value end
local function mocked(name, action)
  local saved = os[name]
  rawset(os, name, function() return 7 end)
  action()
  rawset(os, name, saved)
end
expose("check", function(value) print(value) end)
expose(arg[1] or "spare", function() return "own" end)
mocked("time", function() check(os.time()) end)
"""
MAIN = "require 'framework' check(require('shapes').area(2.5))"
SHAPES = """
local shapes = {}
function shapes.area(side) return tostring(math.floor(side * side * math.pi)) end
return shapes
"""


def test_a_computed_global_leaves_the_library_typed_and_guarded(tmp_path):
    write_port(tmp_path, MAIN, True, framework=FRAMEWORK, shapes=SHAPES)
    assert "area(side: float) -> str" in (tmp_path / "ported/shapes.py").read_text()
    assert run_ported(tmp_path).stdout == "7\n19\n"
    assert run_ported(tmp_path, "another").stdout == "7\n19\n"
    for name in ("tostring", "math"):
        ended = run_ported(tmp_path, name)
        assert ended.stdout == ""
        assert f"would miss this change to '{name}'" in ended.stderr


BOARD = """
local board = {}
local function width(rows)
  local most = 0
  for _, row in pairs(rows) do most = math.max(most, #row) end
  return most
end
local function parse(text)
  return {[0] = {text}, {1, 2}, setmetatable({}, {__mode = "k"})}
end
function board.measure(rows)
  if type(rows) == "string" then rows = parse(rows) end
  assert(type(rows) == "table")
  return width(rows)
end
local function zero() return 0 end
local function score(estimate) return estimate(3) + 1 end
function board.rate(options)
  return score(rawget(options, "estimate")) + score(zero)
end
function board.convert(options, text)
  local converter, result = rawget(options, "converter"), nil
  if type(converter) == "function" then result = converter(text) end
  return result
end
return board
"""
BOARD_RUN = """
local board = require "board"
print(board.measure("abc"), pcall(board.measure, 1) or 0)
local options = setmetatable({}, {__mode = "k"})
options.estimate, options.converter = math.abs, tonumber
print(board.rate(options), board.convert(options, "1"))
"""


def test_python_passes_nested_lists_and_functions_with_other_results(tmp_path):
    write_port(tmp_path, BOARD_RUN, True, board=BOARD)
    use = "print(measure([[1], [1, 2, 3, 4]]), rate(dict(estimate=lambda x: x / 2)))"
    use += "; print(convert(dict(converter=str.upper), 'a'))"
    command = [sys.executable, "-c", f"from ported.board import *; {use}"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (ended.stdout, ended.stderr) == ("4 3.5\nA\n", "")


OPTIONS = """
local Option = {}
Option.__index = Option
local function check(value, ...)
  for _, name in ipairs({...}) do
    if type(value) == name then return end
  end
  error("bad value")
end
local function note(option, value)
  if type(value) ~= "string" then option.start = value end
end
function Option:default(value) note(self, value) return self end
function Option:first(value) self.start = value return self end
function Option:label(value) check(value, "string", "table") self.text = value end
function Option:width(value) self.size = value + 1 return self end
function Option:__call(...)
  if type((...)) == "table" then
    for name, value in pairs((...)) do self[name](self, value) end
  end
  return self
end
local options = {version = 2}
local function make(...) return setmetatable({}, Option)(...) end
return setmetatable(options, {__call = function(_, ...) return make(...), "made" end})
"""
OPTIONS_RUN = """
local option = require "options"("name")
option:default("a"):first(1):width(2):label({"b"})
print(option({width = 3}).size)
"""
OUTSIDE = """
local options = require "options"
local option, word = options({first = "one"})
print(option.start, word, options.version, options.options, (pcall(options)))
print(option:default(5).start, option:first({7}).start[1])
option:label("text")
print(option.text)
"""
LOAD_OUTSIDE = """
from intopy.ported import require
from intopy.runtime.lua.ported_package import provide
__path__, __name__ = ["ported"], "ported"
provide(typed={"options.lua": ".options"}, byte_strings=True)
require("outside")
"""


def test_outside_lua_calls_a_module_and_passes_all_that_its_code_accepts(tmp_path):
    write_port(tmp_path, OPTIONS_RUN, True, options=OPTIONS)
    text = (tmp_path / "ported/options.py").read_text()
    assert "__lua_call__" in text and "def width(self, value: int)" in text
    (tmp_path / "options.lua").unlink()
    (tmp_path / "outside.lua").write_text(OUTSIDE)
    command = [sys.executable, "-c", LOAD_OUTSIDE]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    printed = "one\tmade\t2\tnil\ttrue\n5\t7\ntext\n"
    assert (ended.stdout, ended.stderr) == (printed, "")
