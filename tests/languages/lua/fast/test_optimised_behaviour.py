"""Hot code, and tables that have a class of their own, behave as under real Lua."""

import keyword
from pathlib import Path

import pytest
from differential.comparing import our_log, real_log

from intopy.languages.lua.primitives import primitives_of

LUA_KEYWORDS = {
    "and",
    "break",
    "else",
    "for",
    "if",
    "in",
    "not",
    "or",
    "return",
    "while",
}
CASES = sorted((Path(__file__).parent / "cases").glob("*.lua"))
# On one line, so that positions in messages are those of the case's file.
PRELUDE = """
    local function case(name, body, ...)
      local results = table.pack(pcall(body, ...))
      for i = 1, results.n do results[i] = tostring(results[i]) end
      arg[#arg + 1] = name .. ": " .. table.concat(results, ", ")
    end
    local function heat(metatable)
      local tables = {}
      for i = 1, 12 do tables[i] = setmetatable({x = i}, metatable) end
      return tables
    end
""".replace("\n", " ")
OPERANDS = """
local metatable = {}
local events = "add sub mul div mod idiv unm band shl shr concat len lt le"
for event in events:gmatch("%a+") do
  metatable["__" .. event] = function(a, b) return event .. type(a) .. type(b) end
end
local values = table.pack(nil, false, 0, -1, 3, 64, math.maxinteger, math.mininteger,
  (1 << 53) + 1, -0.0, 2.0, 0.5, 1 / 0, 0 / 0, 2 ^ 63, "", "2", "x%s", {},
  setmetatable({}, metatable), print)
for i = 1, values.n do for j = 1, values.n do
  local _, result = pcall(hot, values[i], values[j])
  if math.type(result) == "float" then
    result = result ~= result and "nan" or ("%a"):format(result)
  end
  arg[#arg + 1] = i .. " " .. j .. " " .. type(result) .. " " .. tostring(result)
end end
"""
SIGNS = ["+", "-", "*", "/", "%", "//", "&", "<<", ">>", "..", "<", ">="]
EXPRESSIONS = [
    *(f"a {sign} b" for sign in SIGNS),
    *("a * 0.5 + b", "a / b * 2", "a / b + a * b", "-a + 1", "a * 3 - #b", "a[b]"),
    *("a / 2 + 3 / b", "a / 0", "a / b * 3 + 1", "(a / b + 1) / 9007199254740993"),
    *("math.max(a, b)", "math.floor(a)", "math.abs(a)", "math.sqrt(a)", "a.real"),
    *("string.sub(a, b)", "('hello'):sub(a, b)", "('hello'):byte(a)", "a:len()"),
]


@pytest.mark.parametrize(
    ("role", "form", "is_early"),
    [
        ("main", "run", True),
        ("library", "run", True),
        ("library", "run", False),
        ("library", "optimised file", False),
        ("library", "plain", True),
    ],
)
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_cases(path, role, form, is_early, tmp_path):
    text = f"{PRELUDE} {path.read_text()}"
    expected = real_log(text)

    assert len(expected) >= text.count("\ncase(") > 0
    assert our_log(text, role, form, tmp_path, is_early) == expected


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_an_operation_on_every_pair_of_edge_values(expression, tmp_path):
    text = f"local function hot(a, b) local r = {expression} return r end{OPERANDS}"

    assert our_log(text, "library", "run", tmp_path) == real_log(text)


def test_every_keyword_of_python_is_a_field(tmp_path):
    names = sorted(set(keyword.kwlist) - LUA_KEYWORDS)
    text = "".join(
        f"arg[#arg + 1] = (function(t) t.{name} = t.{name} .. '!' return t.{name} end)"
        f"({{{name} = '{name}'}});"
        for name in names
    )

    assert our_log(text, "library", "optimised file", tmp_path) == real_log(text)


def test_a_tail_call_of_any_name_in_the_library_loads(tmp_path):
    members_of, tables = primitives_of().members_of, ["", *primitives_of().modules]
    names = [it.name for table in tables for it in members_of(table).values()]
    text = "".join(f"_G[{{}}] = function(a) return {name}(a) end " for name in names)

    assert our_log(f"{text} arg[1] = 'ran'", "library", "run", tmp_path) == ["ran"]


@pytest.mark.parametrize(
    "making", ["{x = i}", "setmetatable({}, C)", "setmetatable({x = i}, {__index = C})"]
)
def test_making_any_table_leads_to_a_collection(making, tmp_path):
    text = f"""
        local done, C = false, {{}}
        local function finish() done = true end;
        (function() setmetatable({{}}, {{__gc = finish}}) end)()
        for i = 1, 2000000 do
          local made = {making}
          if done then break end
        end
        arg[1] = tostring(done)
    """

    assert our_log(text, "main", "run", tmp_path) == real_log(text)
