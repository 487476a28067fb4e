"""Real Lua never contradicts the facts, and no shape of source defeats inference."""

import pytest
from inference_programs import program
from inference_support import inferred, run_checked

from intopy.languages.lua.analysis import state as analysis
from intopy.languages.lua.types.lattice import INTEGER, STRING, TABLE, Type

TRAPS = {
    "a goto that enters a loop in its middle": """
        local x, turns = "a", 0
        if math.random(1) == 1 then goto middle end
        x = 1
        ::top:: print(x)
        ::middle:: turns = turns + 1
        if turns < 3 then goto top end""",
    "a coroutine that changes a variable during an operator": """
        local x = 1
        local change = coroutine.wrap(function() x = "a" coroutine.yield() end)
        local t = setmetatable({}, {__add = function() change() return 1 end})
        if x == 1 then print(t + 1, x) end""",
    "an owner that changes a variable while its closure waits": """
        local x = 1
        local function wait() if x then coroutine.yield() print(x) end end
        local co = coroutine.wrap(wait)
        co() x = nil co()""",
    "a value that is closed": """
        local x = 1
        do local _ <close> = setmetatable({}, {__close = function() x = nil end}) end
        print(x)""",
    "a table that a metamethod receives": """
        local function spoil(a, b) rawset(a, "n", "a") rawset(b, "n", "a") end
        local hooked = setmetatable({}, {__eq = spoil, __lt = spoil, __index = spoil})
        local a, b, c = {n = 1}, {n = 1}, {n = 1}
        print(a == hooked, b < hooked, hooked[c]) print(a.n, b.n, c.n)""",
    "tables that a comparison receives": """
        local t = {{n = 1}, {n = 2}}
        table.sort(t, function(a) a.n = nil end) print(t[1].n, t[2].n)""",
    "a table passed as a vararg": """
        local function f(...) (...).n = "a" end
        local t = {n = 1} f(t) print(t.n)""",
    "a table as an environment": """
        local t = {n = 1} do local _ENV = t n = "a" end print(t.n)""",
    "a float key and a sparse length": """
        local t = {} for i = 62, 0, -1 do t[2.0 ^ i] = true end
        for key in pairs(t) do print(key, #t * 4) end""",
    "pairs with a metamethod": """
        local function turn(_, key) if key == nil then return false, nil, 3 end end
        local t = setmetatable({1}, {__pairs = function() return turn end})
        for key, value, more in pairs(t) do print(key, value, more) end""",
    "an object with a method that strings have": """
        for _, s in ipairs({"a", {len = function() return "long", 2 end}}) do
          print(s:len())
        end""",
    "a metatable for numbers": """
        debug.setmetatable(0, {__bor = function() return "a" end})
        local x = 1.5 | 1 print(x)""",
}


@pytest.mark.parametrize("role", ["main", "library"])
@pytest.mark.parametrize("name", TRAPS)
def test_traps(name, role):
    false, seen, error = run_checked(inferred(TRAPS[name], role))
    assert (false, error) == ([], None)
    assert seen or role == "library"


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_random_programs(seed, is_open):
    result = inferred(program(seed, is_open))
    false, seen, error = run_checked(result)
    assert result.facts.is_whole_program != is_open
    assert (false, error) == ([], None)
    assert seen


def test_the_check_notices_a_false_claim():
    result = inferred("local x = 5 print(x)")
    result.facts.expressions[result.find("x")] = Type(INTEGER, 0, 4)
    assert run_checked(result)[0] == [("x", 5)]


def test_past_the_path_budget_a_variable_has_one_type(monkeypatch):
    monkeypatch.setattr(analysis, "_BUDGET", 0)
    monkeypatch.setattr(analysis, "_BUDGET_PER_BYTE", 0)
    result = inferred("local x = 1 for _ = 1, 2 do x = 'a' print(x) end")
    assert result.type_of("x").kinds == INTEGER | STRING
    assert run_checked(result)[0] == []


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("local x = 1" + " + 1" * 5000, INTEGER),
        ("local a = 1 local x = a" + " and a" * 5000, INTEGER),
        ("local t = {a = {}} t.a = t local x = t" + ".a" * 5000 + " or t", TABLE),
        ("local x = " + "{" * 190 + "}" * 190, TABLE),
        ("local x = 0 " + "while x < 9 do x = x + 1 " * 190 + "end " * 190, INTEGER),
        ("local x = {} " + "x = {x}; " * 3000 + "pcall(x)", TABLE),
    ],
    ids=["sum", "and", "fields", "constructors", "loops", "nested tables"],
)
def test_long_and_deep_sources(text, kinds):
    result = inferred(text)
    assert result.facts.variables[result.variable("x")].kinds == kinds
