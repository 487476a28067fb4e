"""What inference proves, rule by rule. Real Lua runs each source to confirm it."""

import pytest
from inference_support import inferred, run_checked

from intopy.analysis.ranges import COUNTER
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import descendants
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_KIND,
    BOOLEAN,
    FALSY,
    FLOAT,
    FUNCTION,
    INTEGER,
    LENGTH,
    NIL,
    NUMBER,
    STRING,
    TABLE,
    Results,
    Type,
)
from intopy.languages.lua.types.operations import cannot_overflow

# `any` is 3, and `maybe` is 3 or nil, for all that inference can tell.
GIVEN = "local any = select(1, 3) local maybe = any and 3 or nil\n"


def checked(text, role="main"):
    result = inferred(GIVEN + text, role)
    false, _, error = run_checked(result)
    assert (false, error) == ([], None)
    return result


def kinds_of_x(text, role="main"):
    return checked(text, role).type_of("x").kinds


@pytest.mark.parametrize("role", ["main", "library"])
@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("local x = 1 x = 'a' print(x)", STRING),
        ("local x if any then x = 1 else x = 2.5 end print(x)", NUMBER),
        ("local x = maybe if x then print(x) end", INTEGER),
        ("local x = maybe if x == nil then return end print(x)", INTEGER),
        ("local x = maybe if not x or not any then return end print(x)", INTEGER),
        ("local x = maybe print(x ~= nil and x)", INTEGER),
        ("local x = maybe or 'a' print(x)", INTEGER | STRING),
        ("local x = any if x == 'a' then print(x) end", STRING),
        ("local x = any if x == 3 then print(x) end", NUMBER),
        ("local x = any if not x then print(x) end", FALSY),
        ("local x = 1 for _ = 1, 3 do x = 'a' end print(x)", INTEGER | STRING),
        ("local x while true do x = 1 if any then break end end print(x)", INTEGER),
        ("local x repeat x = maybe until x print(x)", INTEGER),
        ("local x = 1 goto done x = 'a' ::done:: print(x)", INTEGER),
        (
            "local n = 1 ::a:: local x = n n = 'a' if x == 1 then goto a end",
            INTEGER | STRING,
        ),
        (
            "local x = 1 local function f() x = 'a' end x = 2 f() print(x)",
            INTEGER | STRING,
        ),
        (
            "local n=1 local function f() return (n) end n='a' local x = f() print(x)",
            INTEGER | STRING,
        ),
        ("local x x, x = 1, 'a' print(x)", INTEGER),
        ("for x = 1, 2.5 do print(x) end", INTEGER),
        ("for x = 1, 2, 0.5 do print(x) end", FLOAT),
        ("local function f(x) return x end f(1) f()", INTEGER | NIL),
        ("local function f(x) return x end f(1) pcall(f, 'a')", ANY_KIND),
        ("local function f() return 1, 'a' end local _, x = f() print(x)", STRING),
        ("local t = {a = 1} t.a = 2.5 local x = t.a print(x)", NUMBER),
        ("local t = {} t.a = 1 local x = t.a print(x)", INTEGER | NIL),
        ("local t = any and {a = 1} or {} local x = t.a print(x)", INTEGER | NIL),
        ("local t = {1.5, a = 'a'} local x = t[2] print(x)", FLOAT | NIL),
        (
            "local t = {a = 1} t['a' .. ''] = 'b' local x = t.a print(x)",
            INTEGER | STRING,
        ),
        ("local t = {a = {b = 1}} local u = t.a local x = u.b print(x)", INTEGER),
        ("local t = {a = {b = 1}} pcall(next, t) local x = t.a print(x)", ANY_KIND),
        ("local t = {a = 1} local _ = t == any local x = t.a print(x)", ANY_KIND),
    ],
)
def test_kinds_in_any_chunk(text, kinds, role):
    assert kinds_of_x(text, role) == kinds


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("local x = any if type(x) == 'number' then print(x) end", NUMBER),
        (
            "local x = any if math.type(x) ~= 'integer' then error() end print(x)",
            INTEGER,
        ),
        ("local x = any assert(type(x) == 'number') print(x)", NUMBER),
        ("local x = assert(maybe) print(x)", INTEGER),
        ("local x = maybe + 1 print(x)", INTEGER),
        ("local x = '1' + 1 print(x)", NUMBER),
        ("local x = math.floor(#tostring(any) / 2) print(x)", INTEGER),
        ("local x = math.floor(1e100 / #tostring(any)) print(x)", NUMBER),
        ("local x = math.max(1, 2.5) print(x)", NUMBER),
        ("local x = math.abs(-1) + select('#', 1) print(x)", INTEGER),
        ("local x = ('a'):rep(2):sub(1, 1) print(x)", STRING),
        ("local x = ('a'):match('%a') print(x)", STRING | NIL),
        ("local x = ('a'):match('()') print(x)", STRING | INTEGER | NIL),
        ("local x = string.unpack('<I2', 'ab') print(x)", INTEGER),
        ("local x = pcall(print) print(x)", BOOLEAN),
        ("local x = setmetatable({}, {}) print(x)", TABLE),
        ("for _, x in ipairs({1.5}) do print(x) end", FLOAT),
        ("for x in pairs({1, a = 2}) do print(x) end", INTEGER | STRING),
        ("for x in ('a b'):gmatch('%a') do print(x) end", STRING),
        (
            "local t = {} table.insert(t, 'a') local x = table.remove(t) print(x)",
            STRING | NIL,
        ),
        ("local x = table.move({1}, 1, 1, 1, {})[1] print(x)", INTEGER | NIL),
        ("function g() end local x = g print(x)", FUNCTION | NIL),
    ],
)
def test_kinds_only_in_a_whole_program(text, kinds):
    assert kinds_of_x(text) == kinds
    assert kinds_of_x(text, "library") != kinds


def test_an_operation_that_did_not_fail_narrows_only_in_a_whole_program():
    text = "local x = maybe print(x + 1) print(x)"
    assert kinds_of_x(text) == INTEGER
    assert kinds_of_x(text, "library") == INTEGER | NIL


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("for x = 1, 10 do print(x) end", Type(INTEGER, 1, 10)),
        ("for x = 10, 1, -2 do print(x) end", Type(INTEGER, 1, 10)),
        ("for x = 1, any do print(x) end", Type(INTEGER, 1, COUNTER)),
        ("local x = 0 while x < 99 do x = x + 1 print(x) end", Type(INTEGER, 1, 99)),
        ("local x = #tostring(any) print(x)", LENGTH),
        ("local x = #tostring(any) % 7 print(x)", Type(INTEGER, 0, 6)),
        ("local x = math.random(0) >> 56 print(x)", Type(INTEGER, 0, 255)),
        ("local x = #{1, 2, [5] = 3} print(x)", Type(INTEGER, 0, 5)),
        ("local x = ('a'):byte() print(x)", Type(NIL | INTEGER, 0, 255)),
    ],
)
def test_ranges(text, expected):
    assert checked(text).type_of("x") == expected


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("local n = 0 for _ = 1, any do n = n + 1 end", ["n + 1"]),
        ("local n = 0 local function f() n = n - 1 end pcall(f)", ["n - 1"]),
        ("local t = {} for _ = 1, any do t[#t + 1] = 0 end", ["#t + 1"]),
        ("local n = 1 for _ = 1, 70 do n = n + n end", []),
        ("local a, b = 1, 1 for _ = 1, 99 do a, b = b + 1, a + b end", []),
        (
            "local n = math.maxinteger - 2 for _ = 1, 5 do n = n + 1 end",
            ["math.maxinteger - 2"],
        ),
        ("local n = 0 for _ = 1, 99 do n = n + 0x400000000000000 end", []),
    ],
)
def test_only_a_small_counter_is_free_of_overflow(text, safe):
    result = checked(text)
    type_of = result.facts.type_of
    exact = [
        node
        for node in descendants(result.chunk.main)
        if isinstance(node, nodes.Binary)
        and cannot_overflow(node.operator, type_of(node.left), type_of(node.right))
    ]
    assert result.texts(exact) == safe


def test_a_variable_covers_its_whole_life():
    result = checked("local x x = 1 print(x)")
    assert result.facts.variables[result.variable("x")] == Type(NIL | INTEGER, 1, 1)
    assert result.type_of("x") == Type(INTEGER, 1, 1)


def test_results_and_their_counts():
    result = checked(
        "local function f(a) if a then return 'a', 1.5 end end "
        "local function g() return 'b', f(any) end g()"
    )
    text, nil = Type(STRING), Type(NIL)
    leading = (Type(STRING | NIL), Type(FLOAT | NIL))
    function = result.facts.functions[result.variable("f")]
    assert result.facts.returns_of(function) == Results(0, 2, leading, nil)
    assert result.facts.calls[result.find("g()")] == Results(
        1, 3, (text, *leading), nil
    )
    assert result.facts.private[function] == [result.find("f(any)")]


@pytest.mark.parametrize(
    ("text", "is_known"),
    [
        ("local f = function() end", True),
        ("local f print(1) function f() return f end", True),
        ("local f local function g() return f() end f = function() end g()", True),
        ("local f local function g() return f end g() function f() end", False),
        ("local f if any then function f() end end", False),
        ("local f function f() end function f() end", False),
        ("local f goto a function f() end ::a:: print(f)", False),
        ("local function f() end f = print", False),
    ],
)
def test_a_variable_holds_a_function_only_if_no_read_comes_first(text, is_known):
    result = checked(text)
    assert (result.variable("f") in result.facts.functions) == is_known


def test_raw_accesses_cannot_fail():
    result = checked(
        "local t, u = {}, {} setmetatable(u, {}) "
        "t[1], t[any], u[1] = t[maybe], #t, #u"
    )
    assert result.texts(result.facts.raw_accesses) == ["#t", "t[1]", "t[maybe]"]


def test_an_upvalue_that_debug_can_reach_has_one_type_with_room_in_it():
    constant = "local x = 3 print(function() return x + 1 end, x)"
    assert checked(constant, "library").type_of("x") == Type(INTEGER, 1, 2**31 - 1)
    assert checked(constant, "main").type_of("x") == Type(INTEGER, 3, 3)
    tested = "local x = maybe if x then print(function() return (x) end) end"
    assert kinds_of_x(tested, "library") == INTEGER | NIL
    assert kinds_of_x(tested, "main") == INTEGER
    returned = "local x = 1 print(function() return x end)"
    assert checked(returned, "library").type_of("x") == ANY


@pytest.mark.parametrize(
    ("text", "as_main", "as_script"),
    [
        ("print(math.pi, arg, ...)", True, True),
        ("local floor = math.floor print(getmetatable({}).x)", True, True),
        ("print(getmetatable(...) == nil)", True, True),
        ("x = 1", True, False),
        ("print(x)", True, False),
        ("return 1", True, False),
        ("print = nil", False, False),
        ("math.pi = 3", False, False),
        ("function string.trim() end", False, False),
        ("local m = math", False, False),
        ("_G.x = 1", False, False),
        ("_ENV.x = 1", False, False),
        ("local _ENV = {}", False, False),
        ("require 'x'", False, False),
        ("getmetatable('').__add = nil", False, False),
        ("getmetatable(io.stdout).__add = nil", False, False),
        ("local get = getmetatable get('').__add = nil", False, False),
        ("pcall(getmetatable, '')", False, False),
    ],
)
def test_whole_programs(text, as_main, as_script):
    assert inferred(text, "main").facts.is_whole_program == as_main
    assert inferred(text, "script").facts.is_whole_program == as_script
    assert not inferred(text, "library").facts.is_whole_program


def test_library_members_are_named_through_aliases():
    text = (
        "local floor = math.floor floor(('1'):rep(2)) pcall(function() any:rep() end)"
    )
    result = checked(text)
    assert result.facts.library[result.find("floor")].name == "math.floor"
    assert [it.name for it in result.facts.library_methods.values()] == ["string.rep"]
    assert checked(text, "library").facts.library == {}
