"""Lua from outside a port finds its typed modules to be as their sources were."""

import os
import shutil
from pathlib import Path

import pytest
from command_line import command, not_under_wine, output_of, python, write

from intopy.host.porting.port import Request, port

SHAPES = """
local M = {_VERSION = "1", from = "Ely", sizes = {1, 2}}
M["end"] = 1

local Box = {}
Box.__index = Box
M.Box = Box

---@param side integer
function Box.new(side) return setmetatable({side = side}, Box) end
function Box:area() return self.side * self.side end

local function helper(n) return n + 1 end

---@param n integer
function M.following(n) return helper(n) end

local NAMES = {[0] = "none", [1] = "one"}
function M.name_of(key) return NAMES[key] end

return M
"""
MAIN = 'require "outside"(require "shapes")'
OUTSIDE = """
return function(shapes)
  local keys = {}
  for key in pairs(shapes) do keys[#keys + 1] = key end
  table.sort(keys)
  print(table.concat(keys, " "), shapes.from, shapes.following(1), #shapes.sizes)
  print(shapes.Box.new(3):area(), getmetatable(shapes.Box), (pcall(shapes.Box, 3)))
  print(shapes.name_of(1), shapes.name_of(1.0), shapes.name_of(true), shapes.name_of {})
end
"""


@not_under_wine
@pytest.mark.skipif(
    not (os.environ.get("CI") or shutil.which("lua5.4")), reason="needs lua5.4"
)
def test_a_module_shows_its_keys_and_a_class_its_constructor(workspace, monkeypatch):
    write({"src/shapes.lua": SHAPES, "src/main.lua": MAIN, "lib/outside.lua": OUTSIDE})
    monkeypatch.setenv("LUA_PATH", f"./?.lua;{workspace}/lib/?.lua")

    # With no run, nothing can be mended by making it dynamic.
    port(Request(Path("src"), Path("out"), []))

    assert "class Box:" in Path("out/shapes.py").read_text()
    expected = output_of(command(["lua5.4", "main.lua"], cwd="src"))
    assert output_of(python("-m", "out.main")) == expected
