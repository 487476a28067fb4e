"""Inlined library calls must notice when a program replaces the function."""

import pytest
from comparing import our_log, real_log

from intopy.host.generating import generate

PROLOGUE = """local log, pcall, tostring, G = arg, pcall, tostring, _G
local function note(x) log[#log + 1] = tostring(x) end
local function use(x)
  local floor = math.floor
  note((type(x)))
  note(string.rep("a", (function() note("argument") return 2 end)()))
  note(floor(x))
  return table.concat({x}, "")
end
local function try() local _, result = pcall(use, 1.5) note(result) end
try()
"""
CHANGES = {
    "function": "string.rep = function(...) return select('#', ...), 9 end",
    "no results": "string.rep = function() end type = string.rep",
    "no function": "string.rep = nil",
    "no alias": "math.floor = 3",
    "no tail callee": "table.concat = false",
    "no table": "string = nil",
    "a string": "string = 'text'",
    "no type": "type = nil",
    "several types": "type = function() return 1, 2 end",
    "callable": "type = setmetatable({}, {__call = rawequal}) string.rep = type",
    "error level": "type = function() error('no', 2) end",
    "name": "type = string.rep",
    "order": """local held = {string = string, type = type}
        string, type = nil
        setmetatable(G, {__index = function(_, name)
          note(name)
          if name == "type" then return held.type end
          return setmetatable({}, {__index = function(_, key)
            note(key) return held[name][key]
          end})
        end})""",
    "strict": """string = nil
        setmetatable(G, {__index = function(_, name) error(name, 2) end})""",
    "environment": "debug.setupvalue(use, 1, {math = math, type = tostring})",
    "no environment": "debug.setupvalue(use, 1, nil)",
    "own environment": """load("debug.upvalue" .. "join(..., 1, select(2, ...), 1)")(
        use, load("return x", "", "t", {math = math, type = tostring}))""",
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_shows_as_in_lua(change, tmp_path):
    text = f"{PROLOGUE}{change}\ntry()"

    assert our_log(text, "library", "plain file", tmp_path) == real_log(text)
    output = (tmp_path / "p.py").read_text()
    assert "type_of(x)" in output and "string.rep(" in output


@pytest.mark.parametrize("form", ["run", "plain file"])
@pytest.mark.parametrize(
    "loop", ["k, v in pairs(t)", "_, v in ipairs(t)", "v in t:gmatch()"]
)
def test_a_closing_value_that_would_miss_an_error_raises_one(loop, form, tmp_path):
    text = f"""local log, t = arg, {{1}}
        local closer = setmetatable({{}}, {{__close = function(_, e) log[1] = e end}})
        function t.gmatch() return next, t, nil, closer end
        load("pairs, ipairs = ...")(t.gmatch, t.gmatch)
        pcall(function() for {loop} do error("lost") end end)"""

    [error] = our_log(text, "library", form, tmp_path)
    assert error.startswith("p.lua:5: a replaced pairs, ipairs or gmatch can't")


@pytest.mark.parametrize(
    ("lua", "python"),
    [
        ("local x = ... return x == 'a' or x == 'b'", 'x in ("a", "b")'),
        ("local x = ... return not (x == 'a' or x == 'b')", 'x not in ("a", "b")'),
        ("local a, b = ... return a and b or f()", "b if truthy(a) and truthy(b) else"),
        ("for _ = 1, 2 do for _ = 1, 3 do f() end end", "    for _ in range(1, 4)"),
        ("local codes = {[0xC0] = function() end} f(codes)", "def codes_0xC0("),
        ("local floor = math.floor floor(1)", "floor = math.floor"),
        ("for i = 1, 2 do x:f(i + 1, {i}) end", '"f", i + 1, new_table(i))'),
        ("local t = {1} x:f(t[1], #t)", 'method(_ENV.x, "f")('),
        ("function Box._open() end", "def _box_open("),
        ("local _ENV = ... return table.concat(type(_ENV))", "fields(_ENV_2).table"),
    ],
)
def test_the_form_that_is_chosen(lua, python):
    assert python in generate("p.lua", lua.encode(), "lua", "library", False)
