"""A port, recorded on a mild input, agrees with lua5.4 on those at the edges."""

import os
import shutil
import subprocess

import pytest
from command_line import not_under_wine

from intopy.emit.ports import Run
from intopy.host.porting.port import Request, port
from intopy.host.porting.runs import run_module

pytestmark = [
    not_under_wine,
    pytest.mark.skipif(
        not (os.environ.get("CI") or shutil.which("lua5.4")), reason="needs lua5.4"
    ),
]

SUMS = """
local sums = {}
function sums.doubled(n)
  local h = 1
  for _ = 1, n do h = h + h + 1 + n end
  return h
end
function sums.listed(n)
  local all = {3}
  for i = 1, n do table.insert(all, all[i] + all[i] + 1) end
  return all
end
function sums.boxed(n)
  local box = {total = 5}
  for _ = 1, n do box.total = box.total * 3 end
  return box
end
function sums.tripled(n)
  local h = 1
  for _ = 1, n do h = h + h + h end
  return h
end
function sums.label()
  local label = arg[2]
  if #arg > 9 then return label:upper() end
  return label
end
return sums
"""
# It returns before its end, so it stays exact.
EXACT = "if not arg then return end\nreturn function(x) return x ~ 1 end"
MAIN = """
local sums = require "sums"
local n = math.tointeger(tonumber(arg[1])) or 0
local h = sums.doubled(n)
print(h ~ 1, h | 2, ~h, h & -2, h & 255, h >> 3, h >> 0, h >> n % 5, h << 1)
print(sums.boxed(n).total >> 60, (math.maxinteger - 10 + n) | 1)
for _, each in ipairs(sums.listed(n)) do io.write(each ~ 5, " ") end
print(sums.label())

local function search(items, wanted)
  local low, high, steps = 1, #items, 0
  while low < high do
    local middle = (low + high) >> 1
    if items[middle] < wanted then low = middle + 1 else high = middle end
    steps = steps + 1
    print(steps ~ 1)
  end
  return low
end
print(search({1, 4, 9, 16}, n))

local function say(x) print(x) return x end
local function key() if n < 70 then return "k" end end
print((pcall(function()
  local t = {say(1), [key()] = say(2), say(3), say(4)}
  print(t[1], t[2], t[3], t.k)
end)))
"""
YIELDS = """
local n = math.tointeger(tonumber(arg[1])) or 0
local function pause(x) coroutine.yield(x) end
print(coroutine.resume(coroutine.create(function()
  local t = {3, 1, 2}
  table.sort(t, function(a, b) if n == 64 then pause(a) end return a < b end)
  print((("ab"):gsub("%a", function(c) if n == 70 then pause(1) end return c .. c end)))
  pause(t[1])
end)))
"""
# A shift makes a large integer of a small one, but not in the recorded run.
SHIFTS = """
local n = math.tointeger(tonumber(arg[1])) or 0
local small = 10 - n
local function scaled(x, by) return x * by % 97 end
local box = {half = small >> 1, power = 1 << n % 8 * 10}
print(small * (small >> 1) % 97, (small >> 1) + 40, (small >> 8) * 1000)
print(scaled(box.half, 6), box.power * 9, (box.half | 1) + box.half)
"""
PROJECTS = {
    "shifts": {"main": SHIFTS},
    "typed": {"main": MAIN, "sums": SUMS},
    "yields": {"main": YIELDS},
    "exact": {
        "main": """local sums, flip = require "sums", require "flip"
            print(flip(sums.tripled(math.tointeger(tonumber(arg[1])) or 0)))""",
        "sums": SUMS,
        "flip": EXACT,
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_port_agrees_with_lua(name, tmp_path):
    source, package = tmp_path / "lua", tmp_path / "ported"
    source.mkdir()
    for module, text in PROJECTS[name].items():
        (source / f"{module}.lua").write_text(text)
    port(Request(source, package, [Run("main.lua", ("3", "label"))]))
    for argument in ("64", "70"):
        command = ["lua5.4", "main.lua", argument]
        expected = subprocess.check_output(command, cwd=source, text=True)
        ended = run_module(tmp_path, "ported.main", [argument], tmp_path, 60)
        assert (ended.output, ended.status) == (expected, 0)
    if name == "typed":
        code = (package / "main.py").read_text()
        assert "def search(items: list[int], wanted: int) -> int:" in code
        assert "middle = (low + high) >> 1" in code
        assert "steps += 1" in code
        assert "print(steps ^ 1)" in code
