import pytest
from inference_support import inferred

from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NUMBER, STRING, TABLE


@pytest.mark.parametrize(
    ("text", "snippet", "kinds"),
    [
        ("function f(o, p) o.v = 0.5 return p.v * o.w end", "p.v", FLOAT),
        ("function f(o) o.v = 0 o.v = o.v + o.w / 2 return -o.v end", "o.v", FLOAT),
        ("function f(o) o.n = o.n + 1 end", "o.n", INTEGER),
        ("function f(a, b) return a * b end", "a", NUMBER),
        ("function f(a, b) for _ = 1, a do end return a * b end", "a", INTEGER),
        ("function f(t, k) return k .. 'x', t[k] end", "k", STRING),
        ("function f(s) return s:sub(1, 1), #s end", "s", STRING),
        ("function f(t) return t[1], #t end", "t", TABLE),
        ("function f(t, u) for i in ipairs(t) do g(u[i]) end end", "i", INTEGER),
        ("function A:size() return math.sqrt(2) end g(b:size())", "b:size()", FLOAT),
        ("function A:scale(by) return by * g end b:scale(1.5)", "by", FLOAT),
        ("function f(o) o.all[1] = 0.5 local t = o.all g(-t[2]) end", "t[2]", FLOAT),
        ("function f(t, k) return t[k] end", "k", None),
    ],
)
def test_likely_kinds(text, snippet, kinds):
    result = inferred(text, "library")
    assert result.facts.likely_kinds.get(result.find(snippet)) == kinds


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("type(math.floor(x))", ["math.floor", "type"]),
        ("local insert = table.insert insert(t, 1)", ["table.insert"]),
        ("local floor = math and math.floor floor(x)", ["math.floor"]),
        ("local unpack = table.unpack or unpack unpack(t)", ["table.unpack"]),
        ("local string = _G.string string.rep(s, 2)", ["string.rep"]),
        ("local function type() end type() math.other()", []),
    ],
)
def test_likely_library(text, names):
    members = inferred(text, "library").facts.likely_library.values()
    assert sorted(member.name for member in members) == names
