"""A port of Lua 5.1 keeps that version's meaning, even before it is verified."""

from command_line import command, not_under_wine
from test_ports_never_differ import run_ported

from intopy.emit.ports import Run, Unportable
from intopy.languages.lua.porting.driver import LuaPorter
from intopy.languages.lua.porting.project import read_project
from intopy.runtime.lua.core.versions import LUA_51

pytestmark = not_under_wine

TYPED = """
local items = {3, 1, 2}
local a, b = unpack(items)
local last = table.remove(items)
print(a, b, last, table.getn(items))
local function pop() return table.remove(items) end
print(pop(), pop(), pop() == nil)
for word in string.gfind("a b", "%a+") do print(word) end
print((("a b"):gsub("%s+", "-")))
"""
DIFFERENT = """
require("plain")
local Bag = {}
Bag.__index = Bag
function Bag.new() return setmetatable({n = 3}, Bag) end
function Bag:__len() return self.n end
print(#Bag.new())
local Base = {}
Base.__index = Base
function Base.new() return setmetatable({n = 1}, Base) end
function Base.__eq(a, b) return true end
local Part = setmetatable({}, Base)
Part.__index = Part
function Part.new() return setmetatable({n = 2}, Part) end
function Part.__eq(a, b) return a.n > 0 end
print(Base.new() == Part.new(), Part.new() == Part.new())
print(("a b"):gsub("%s*", "-"))
for word in ("a,,b"):gmatch("[^,]*") do print(word) end
print(("a.b"):gsub("%.", "%-"))
print(("g!"):match("%g+"), ("ab"):rep(2, "-"), ("%q"):format("a\\r"))
print(("a"):find("x*", 9))
print(xpcall(function(...) return select("#", ...) end, print, 1, 2))
print(pcall(function() error(5, 0) end))
print(select("#", table.remove({})))
local stack = {1}
local function pop() return table.remove(stack) end
print(pop())
print(pop())
print(select("#", pop()), table.remove(stack))
local function count(...) return arg.n end
print(count(1, nil))
local chunk = loadstring("return x")
setfenv(chunk, {x = 4})
print(chunk())
require("old")
print(old.greet("you"), greet)
"""
OLD = """
module(..., package.seeall)
function greet(name) return "hi " .. name end
"""


def port(folder, **sources):
    files = {f"{name}.lua": text.encode() for name, text in sources.items()}
    for name, text in files.items():
        (folder / name).write_bytes(text)
    porter = LuaPorter(read_project(folder, files, [Run("main.lua")], LUA_51))
    porter.record(Run("main.lua"))
    try:
        draft = porter.translate(frozenset())
    except Unportable as refusal:
        draft = porter.translate(frozenset({refusal.cause}))
    (folder / "ported").mkdir()
    for name, text in dict(draft.files).items():
        (folder / "ported" / name).write_text(text)
    return draft


def test_it_prints_what_lua_prints(tmp_path):
    draft = port(tmp_path, main=DIFFERENT, plain=TYPED, old=OLD)
    status, expected, _ = command(["lua5.1", "main.lua"], cwd=tmp_path)
    ended = run_ported(tmp_path)
    assert (status, ended.stderr, ended.stdout) == (0, "", expected)
    assert sorted(draft.exact) == ["old.lua"]
    assert "plain.lua" not in {finding.file for finding in draft.findings}


def test_constants_are_matched_by_the_rules_of_the_version(tmp_path):
    """Lua 5.4 has a class `%g`, and no empty match where another has ended."""
    picking = """
    local name = ("a"):gsub("%a*", "x")
    print(require(name))
    if _VERSION:match("%g") then print("a class") else print("a letter") end
    """
    port(tmp_path, main=picking, x="return 'one match'", xx="return 'two matches'")
    ended = run_ported(tmp_path)
    assert (ended.stderr, ended.stdout) == ("", "two matches\na letter\n")
