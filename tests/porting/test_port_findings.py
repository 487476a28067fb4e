"""A port's report names the first cause of dynamic code, and its mends work."""

from pathlib import Path

import pytest

from intopy.languages import registry

USES = "print(value.a, value.b, value.c)"
# Some code, a part of its largest finding with its line and mend, and the mended code.
CASES = {
    "unlike tables": (
        """local sizes, names = {1, 2, 3, 4, 5}, {"a", "b", "c", "d", "e"}
        print(#sizes, #names)
        local chosen = #sizes > 1 and sizes or names
        print(#chosen, chosen[1], chosen[2], chosen[3])""",
        (3, "a list of number and a list of string meet here", "of its own"),
        ("or names", "or {}"),
    ),
    "no caller": (
        """local M = {}
        local function twice(n) return n * 2 + n // 3 end
        function M.area(side)
          return twice(side) * side + side
        end
        return M""",
        (3, "no run calls function 'area'", "---@param"),
        ("function M.area", "---@param side integer\nfunction M.area"),
    ),
    "a table that held the value": (
        f"""local function show(value) {USES} end
        local queue = {{}}
        queue[#queue + 1] = {{a = 1, b = 2, c = 3}}
        queue[0] = queue[1]
        show(queue[1])""",
        (2, "table 'queue' is dynamic: its length is used", "from 1"),
        ("queue[0]", "queue[2]"),
    ),
    "a global": (
        f"""local function show(value) {USES} end
        show(settings)
        show(settings)""",
        (2, "global 'settings'", "a local variable"),
        ("local function", "local settings = {a = 1, b = 2, c = 3} local function"),
    ),
    "a replaced function of the library": (
        """local function quietly() print = function() end end
        print(1) print(2) print(3) quietly()""",
        (1, "the library's 'print' may be replaced", "another name"),
        ("print = function", "local silent = function"),
    ),
}


def findings_in(text):
    porter = registry.load("lua").port(Path(), {"main.lua": text.encode()}, [])
    return porter.translate(frozenset()).findings


@pytest.mark.parametrize("name", CASES)
def test_all_that_a_cause_affects_is_one_finding_whose_mend_works(name):
    text, (line, reason, mend), change = CASES[name]

    (finding,) = findings_in(text)

    assert (finding.line, finding.weight > 3) == (line, True)
    assert reason in finding.reason
    assert mend in finding.mend
    assert findings_in(text.replace(*change)) == []


@pytest.mark.parametrize(
    ("code", "reason", "mend"),
    [
        ("require 'elsewhere'", "not among the typed modules", "in the project"),
        ("print(1, ('abc'):byte(1, -1))", "a varying number", "parentheses"),
        ("for w in ('a'):gmatch('.', 2) do print(w) end", "no plain form", "rewrite"),
    ],
)
def test_a_dynamic_call_has_a_reason_and_a_mend(code, reason, mend):
    assert any(reason in it.reason and mend in it.mend for it in findings_in(code))


def test_an_equality_that_nothing_calls_takes_its_own_class():
    text = """local Point = {}
    Point.__index = Point
    function Point.new(x) return setmetatable({x = x}, Point) end
    function Point.__eq(a, b) return a.x == b.x end
    print(Point.new(1).x)
    return Point"""

    assert findings_in(text) == []
    assert findings_in(text.replace("__eq", "equals")) != []
