"""Errors planted in a working program, and look-alikes that real Lua runs."""

import itertools
import subprocess

import pytest
from lupa.lua54 import LuaRuntime

from intopy.languages.lua.language import LANGUAGE
from intopy.languages.lua.primitives import primitives_of

MODULES = primitives_of().all_modules

SHOP = """\
local format, floor = string.format, math.floor
local Shop = {}
Shop.__index = Shop

local settings = { currency = "EUR", limits = { lines = 50 }, tax = 0.2 }
local PER_BOX = 6

---@param price number
---@param quantity integer
---@return number
local function subtotal(price, quantity)
  return price * quantity
end

---@param name string
---@return table
function Shop.new(name)
  ---@type integer
  local serial = 1
  return setmetatable({ name = name, serial = serial, lines = {} }, Shop)
end

--- Adds a line.
-- @string item what is sold
-- @tparam number price
-- @int[opt=1] quantity
function Shop:add(item, price, quantity)
  assert(#self.lines < settings.limits.lines, "too many lines")
  local line = { item = item, price = price, quantity = quantity or 1 }
  table.insert(self.lines, line)
end

function Shop:receipt()
  local rows, total, count = {}, 0, 0
  for _, line in ipairs(self.lines) do
    local amount = subtotal(line.price, line.quantity)
    total = total + amount
    count = count + 1
    rows[#rows + 1] = format("%-10s %6.2f", line.item, amount)
  end
  local is_large = count > 1
  local boxes = count // PER_BOX + (count & 1)
  local title = ("receipt"):upper()
  local rule = string.rep("-", #title)
  for row = 1, #rows do
    rows[row] = row .. ". " .. rows[row]
  end
  local footer = "large: " .. tostring(is_large) .. ", in " .. settings.currency
  return title, rule, table.concat(rows, "\\n"), footer, floor(total), boxes
end

local shop = Shop.new("corner")
shop:add("tea", 2.5, 4)
shop:add("milk", 1)
return subtotal(2, 3), shop:receipt()
"""
ERRORS = [
    ("count // PER_BOX", "count(PER_BOX)", "bad-call"),
    ("tostring(is_large)", "settings.show(is_large)", "bad-call"),
    ('string.rep("-", #title)', 'title("-")', "bad-call"),
    ("floor(total)", "math.pi(total)", "bad-call"),
    ("settings.limits.lines", "settings.limit.lines", "bad-index"),
    ("#title)", "count.length)", "bad-index"),
    ("tostring(is_large)", "is_large:tostring()", "bad-index"),
    ("local rule =", "title.width = 7 local rule =", "bad-index"),
    ("count // PER_BOX", "rows // PER_BOX", "bad-arithmetic"),
    ("count // PER_BOX", "count * settings.rate", "bad-arithmetic"),
    ("count // PER_BOX", "count + is_large", "bad-arithmetic"),
    ('row .. ". "', '(row + ". ")', "bad-arithmetic"),
    ("count // PER_BOX", "-subtotal", "bad-arithmetic"),
    ("count & 1", "count & 1.5", "bad-bitwise"),
    ("count & 1", "count & '1'", "bad-bitwise"),
    ("count & 1", "is_large & 1", "bad-bitwise"),
    ("count // PER_BOX", "count // (PER_BOX - 6)", "division-by-zero"),
    ("count & 1", "count % 0", "division-by-zero"),
    ("count > 1", 'count > "1"', "bad-comparison"),
    ("count > 1", "1 < count < 9", "bad-comparison"),
    ("count > 1", "not count > 1", "bad-comparison"),
    ("count > 1", "rows > 1", "bad-comparison"),
    ("tostring(is_large)", "is_large", "bad-concatenation"),
    (".. settings.currency", ".. settings.curency", "bad-concatenation"),
    (".. settings.currency", ".. rows", "bad-concatenation"),
    ("#title)", "#count)", "bad-length"),
    ("1, #rows do", "1, rows do", "bad-for"),
    ("1, #rows do", "1, #rows, 0 do", "bad-for"),
    ("1, #rows do", "1, settings.rows do", "bad-for"),
    ("ipairs(self.lines)", "rows", "bad-iterator"),
    ("ipairs(self.lines)", "pairs(count)", "bad-iterator"),
    ("{ item = item,", "{ [settings.key] = item,", "nil-key"),
    ("local rule =", "local lock <close> = count local rule =", "bad-close"),
    ("table.insert(", "table.insrt(", "unknown-member"),
    (":upper()", ":uppercase()", "unknown-member"),
    ('string.rep("-", #title)', 'string.rep(#title, "-")', "bad-argument"),
    ('string.rep("-", #title)', 'string.rep("-", 7.5)', "bad-argument"),
    ('table.concat(rows, "\\n")', 'table.concat("\\n", rows)', "bad-argument"),
    ("floor(total)", "floor(is_large)", "bad-argument"),
    ("lines = {} }, Shop)", 'lines = {} }, "Shop")', "bad-argument"),
    ("line.item, amount)", "line.item, rows)", "bad-argument"),
    ("(self.lines, line)", "(self.lines, line, 1)", "bad-argument"),
    ("floor(total)", 'io.open("receipt", "rw")', "bad-argument"),
    ("line.item, amount)", "amount)", "argument-count"),
    ("(self.lines, line)", "(line)", "argument-count"),
    ('string.rep("-", #title)', 'string.rep("-")', "argument-count"),
    ('%6.2f"', '%6.2f%"', "bad-format"),
]
WARNINGS = [
    ("total + amount", "total + amuont", "undefined-global", "'amount'"),
    ("tostring(", "toString(", "undefined-global", "'tostring'"),
    ("floor(total)", "math.mod(total, 1)", "other-version", "math.fmod"),
    ("total + amount", "total + amount * settings.tx", "nil-operand", "'tax'"),
    ("subtotal(2, 3)", 'subtotal("2", 3)', "annotated-argument", ""),
    ("subtotal(2, 3)", "subtotal(2, 3.5)", "annotated-argument", ""),
    ("subtotal(2, 3)", "subtotal(2)", "annotated-argument", ""),
    ('Shop.new("corner")', "Shop.new(1)", "annotated-argument", ""),
    ("local shop =", "Shop:add(1, 2) local shop =", "annotated-argument", ""),
    ("price * quantity", 'format("%d", price)', "annotated-result", ""),
    ("serial = 1", 'serial = "1"', "annotated-variable", ""),
    ("@param price", "@param prise", "unknown-parameter", "'price'"),
]
# Each runs to its end in Lua.
INNOCENT = [
    "assert(not pcall(function() return 1 + {} end))",
    "local function bad() return #5 end assert(not pcall(bad))",
    "local function bad() return #5 end pcall(function() bad() end)",
    "local function it(f) pcall(f) end it(function() return nil .. 'x' end)",
    "for _, case in ipairs({ function() return -{} end }) do pcall(case) end",
    "function test_overflow() return 1 // 0 end",
    "coroutine.resume(coroutine.create(function() return (nil).x end))",
    "local log if log then log('x') end",
    "local log, verbose = nil, false if verbose then log('x') end",
    "local log local level = 0 if level > 1 then log('x') end",
    "local s = { mode = 'a' } if s.mode == 'b' then s.out.write() end",
    "local hooks = {} if hooks.start then hooks.start() end",
    "local hooks = {} local _ = hooks.start and hooks.start()",
    "local t = {} if not t.x then return end t.x.y = 1",
    "local function callable() end local n = 1 if callable(n) then n() end",
    "local n = 1 if type(n) == 'table' then n.x = 1 end",
    "local function f(x, deep) if deep then return x.y end end f(1)",
    "local plugins = {} for name in pairs(plugins) do plugins[name].run() end",
    "local queue = {} while #queue > 0 do table.remove(queue)() end",
    "if false then local _ = #1 end",
    "do return end local _ = #1",
    "goto done do local _ = #1 end ::done::",
    "if _VERSION == 'Lua 5.1' then table.foo(math.floor()) end",
    "local old = _VERSION < 'Lua 5.2' if old then string.gfoo() end",
    "if table.fold then table.fold() end",
    "local a, b = os.execute() if b == 'other' then return a / 256 end",
    "function string.trim(s) return s end local _ = (' '):trim()",
    "for k, v in pairs({ trim = print }) do string[k] = v end string.trim()",
    "local t = {} setmetatable(t, { __add = rawequal }) local _ = t + 1",
    "local t = {} local u = t setmetatable(u, { __call = type }) t()",
    "getmetatable('').__call = type local s = 'x' s()",
    "getmetatable('').__band = type local _ = '1' & 1",
    "debug.setmetatable(1, { __index = {} }) local _ = (1).x",
    "_ENV = _ENV debug.setmetatable(1, { __index = {} }) local _ = (1).x",
    "function tostring() return {} end tostring().x = 1",
    "function math.floor() return {} end math.floor().x = 1",
    "local _ENV = { type = function() return {} end } type().x = 1",
    "local _ = '10' + 1, 1 .. 2, 1 / 0, 1.0 // 0, 2.0 | 1, #'x', ('x').len",
    "local _ = string.rep(1, '2'), math.floor('1.5'), ('%5s%%'):format(nil)",
    "local f local function g() return f() end function f() end g()",
    "local last for i = 1, 2 do if i > 1 then last() end last = os.time end",
    "local given = ... if given then given() end",
]


def findings(*texts, provided=()):
    sources = [LANGUAGE.read("test.lua", text.encode()) for text in texts]
    return [
        (each, source.line_of(each.labels[0].start))
        for source, found in zip(
            sources, LANGUAGE.check(sources, provided), strict=True
        )
        for each in found
    ]


def codes(*texts, **options):
    return [each.code for each, _ in findings(*texts, **options)]


def runs(text):
    run = LuaRuntime().eval("function(text) return (pcall(assert(load(text)))) end")
    return run(text)


def plant(old, new):
    assert SHOP.count(old) == 1
    return SHOP.replace(old, new), SHOP[: SHOP.index(old)].count("\n") + 1


def test_the_program_is_clean_before_planting():
    assert runs(SHOP)
    assert findings(SHOP) == []


@pytest.mark.parametrize(("old", "new", "code"), ERRORS)
def test_planted_error(old, new, code):
    text, line = plant(old, new)
    assert not runs(text)
    found = {(each.code, each.severity, at) for each, at in findings(text)}
    assert found == {(code, "error", line)}


@pytest.mark.parametrize(("old", "new", "code", "hint"), WARNINGS)
def test_planted_warning(old, new, code, hint):
    text, line = plant(old, new)
    [(found, at)] = findings(text)
    assert (found.code, found.severity, at) == (code, "warning", line)
    assert hint in found.hint


@pytest.mark.parametrize("text", INNOCENT)
def test_no_false_error(text):
    assert runs(text)
    assert [each for each, _ in findings(text) if each.severity == "error"] == []


def test_a_nil_test_is_no_excuse_for_using_nil():
    text = "return function(user) if not user then return user.name end end"
    assert codes(text) == ["bad-index"]


def test_globals_are_shared_and_may_be_provided():
    user = "helper(shared, raw) string.trim('')"
    assert codes(user) == ["undefined-global"] * 3 + ["unknown-member"]
    owner = "function helper() end _G.shared = 1 rawset(_G, 'raw', 1) string.trim = 1"
    assert codes(user, owner) == []
    assert codes(user, provided=["helper", "shared", "raw", "string.trim"]) == []


def test_probing_for_a_global_is_not_reported():
    assert codes("local u = table.unpack or unpack if ngx then ngx.say(u) end") == []


def test_a_loaded_module_may_have_added_a_member():
    [(found, _)] = findings("require 'extras' return math.sign(1)")
    assert (found.code, found.severity) == ("unknown-member", "warning")


def test_known_names_are_real():
    for module in MODULES:
        listing = f"for name in pairs({module}) do print(name) end"
        real = subprocess.check_output(["lua5.4", "-e", listing], text=True)
        assert set(primitives_of().names_in(module)) <= set(real.split())


@pytest.mark.parametrize("module", ["", "coroutine", "math", "string", "table", "utf8"])
def test_every_refused_call_fails_in_lua(module):
    values = ["nil", "true", "1", "1.5", "'x'", "'1'", "{}", "type"]
    lists = [
        ", ".join(each)
        for count in range(3)
        for each in itertools.product(values, repeat=count)
    ]
    lists += [f"{first}, 1, {last}" for first in ("'x'", "{}") for last in values]
    names = set(primitives_of().names_in(module)) - MODULES
    names -= {"_G", "arg", "error", "dofile", "loadfile"}
    calls = [
        f"_ = {module}{'.' * bool(module)}{name}({arguments})"
        for name in sorted(names)
        for arguments in lists
    ]
    run = LuaRuntime().eval("function(text) return (pcall(load(text))) end")
    refused = {calls[line - 1] for _, line in findings("\n".join(calls))}
    assert refused
    assert sorted(filter(run, refused)) == []


@pytest.mark.parametrize(
    "text",
    [
        "local x = 1 return " + " + ".join(["x"] * 5000) + " + {}",
        "local t = ... return t" + ".a" * 5000 + ", #1",
        "return " + "(" * 150 + "#1" + ")" * 150,
    ],
    ids=["sum", "chain", "nesting"],
)
def test_deep_sources(text):
    assert len(codes(text)) == 1
