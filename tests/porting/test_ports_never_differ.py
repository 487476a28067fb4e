"""With no run to verify it, a port still prints what Lua prints, or raises."""

import os
import subprocess
import sys

import pytest
from command_line import ROOT, not_under_wine

from intopy.emit.ports import Run, Unportable
from intopy.languages.lua.porting.driver import LuaPorter
from intopy.languages.lua.porting.project import read_project

pytestmark = not_under_wine

CLASSES = """
local Base = {}
Base.__index = Base
function Base.new() return setmetatable({n = 1}, Base) end
function Base:__tostring() return "base" end
local Part = setmetatable({}, Base)
Part.__index = Part
function Part.new() return setmetatable({n = 2}, Part) end
"""


def run_port(folder, main, is_recorded=False, **others):
    write_port(folder, main, is_recorded, **others)
    return run_ported(folder)


def write_port(folder, main, is_recorded=False, **others):
    files = {f"{name}.lua": text.encode() for name, text in others.items()}
    files["main.lua"] = main.encode()
    for name, text in files.items():
        (folder / name).write_bytes(text)
    porter = LuaPorter(read_project(folder, files, [Run("main.lua")]))
    if is_recorded:
        porter.record(Run("main.lua"))
    try:
        draft = porter.translate(frozenset())
    except Unportable as refusal:
        draft = porter.translate(frozenset({refusal.cause}))
    (folder / "ported").mkdir()
    for name, text in dict(draft.files).items():
        (folder / "ported" / name).write_text(text)


def run_ported(folder, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "ported.main", *arguments],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(folder)},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    "name",
    [
        "break_frees_locals",
        "loop_frees_its_iterator",
        "environments_by_upvalue",
        "tostring_of_constants",
    ],
)
def test_code_that_inspects_lua(name, tmp_path):
    program = ROOT / "golden" / "lua" / f"{name}.lua"
    ended = run_port(tmp_path, program.read_text())
    assert ended.stdout == program.with_suffix(".out").read_text()


def test_a_square_is_a_product(tmp_path):
    main = """local function power(x, n) return x ^ n end
        for x = 94916131, 94916133, 2 do
          print(x ^ 2 - x * 1.0 * x, power(x, 2) - x * 1.0 * x)
        end"""
    assert run_port(tmp_path, main, True).stdout == "0.0\t0.0\n" * 2


def test_a_protected_call_takes_one_of_any_number_of_results(tmp_path):
    main = """local function pass(...) return ... end
        local ok, value = pcall(pass, table.unpack(setmetatable({7, 8}, {})))
        print(ok, value)"""
    assert run_port(tmp_path, main).stdout == "true\t7\n"


def test_inserting_nil_adds_nothing(tmp_path):
    ended = run_port(tmp_path, "local e = {} table.insert(e, 1, nil) print(#e)")
    assert ended.stdout == "0\n"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (r'local s = "a\0b" print(("%5s"):format(s))', "contains zeros"),
        (r'print(("%-s"):format("a\0b"))', "contains zeros"),
        (CLASSES + "print(Part.new())", "does not inherit"),
        (
            CLASSES + "print(setmetatable({Part}, {__mode = 'k'})[1])",
            "can't be turned into a string",
        ),
    ],
    ids=["width", "flag", "instance", "class"],
)
def test_text_that_python_would_give_otherwise(code, reason, tmp_path):
    ended = run_port(tmp_path, code)
    assert ended.stdout == ""
    assert reason in ended.stderr


@pytest.mark.parametrize(
    "call",
    [
        "pcall(m.add, {})",
        "xpcall(m.add, tostring, {})",
        "coroutine.resume(coroutine.create(m.add), {})",
    ],
)
def test_exact_code_gets_no_python_line(call, tmp_path):
    main = f"local m = require 'm' debug.getupvalue(print, 1) print({call})"
    module = "local m = {} function m.add(x) return x + 1 end return m"
    ended = run_port(tmp_path, main, m=module)
    assert ended.stdout == ""
    assert "word this error differently" in ended.stderr


def test_a_script_runs_once_when_a_module_imports_its_class(tmp_path):
    main = """
    local m = require 'm'
    print('once')
    local function make(n) local item = {count = n} return item end
    local first = make(3)
    print(m.size(first), first.count)
    """
    module = """
    local m = {}
    io.write('')
    function m.size(item)
      local back = setmetatable({item}, {__mode = 'k'})[1]
      if item.count > 5 then back = item end
      return m.count(back) + m.count(item)
    end
    function m.count(item) return item.count end
    return m
    """
    assert run_port(tmp_path, main, True, m=module).stdout == "once\n6\t3\n"
    assert "main.Item" in (tmp_path / "ported" / "m.py").read_text()


TYPED = """
local m = {}
local Shape = {}
Shape.__index = Shape
function Shape.new() return setmetatable({sides = 3}, Shape) end
function m.shape() return Shape.new() end
local Root = {}
Root.__index = Root
function Root:extend()
  local c = {super = self} c.__index = c return setmetatable(c, self)
end
function Root:new() return setmetatable({}, self) end
local Leaf = Root:extend()
function m.leaf() return Leaf:new() end
function m.add(x) return x + 1 end
function m.shout(text) return text:upper() .. math.floor(1.5) end
function m.hold(weak, action, is_needed)
  do local gone = setmetatable({}, {}) weak[1] = is_needed and weak or gone end
  action()
end
return m
"""
# Each is Lua from outside the port, with what it must print or the port's complaint.
OUTSIDE = {
    "for key in pairs(getmetatable(m.shape())) do io.write(#key == 3 and key or '') "
    "end print()": "new",
    "for _ in pairs(getmetatable(m.leaf())) do end": "can't list the members",
    "print(m.leaf().super)": "has no 'super'",
    "xpcall(m.add, function(e) print(e) end, {})": "word this error differently",
    "pcall(function() local _ <close> = setmetatable({}, {__close = print}) "
    "m.add({}) end)": "word this error differently",
    "print(debug.getinfo(2))": "can't show the calls",
    "print(xpcall(error, debug.traceback, 'x'))": "can't show the calls",
    "print(coroutine.wrap(debug.traceback)('x'):sub(1, 1))": "x",
    "print(debug.getinfo(m.add).what)": "can't look into",
    "print(debug.getupvalue(m.shape, 1))": "can't look into",
    "debug.setmetatable(true, {})": "would ignore this metatable",
    "math.floor = math.ceil": "would miss this change to 'floor'",
    "rawset(string, 'upper', string.lower)": "would miss this change to 'upper'",
    "getmetatable('').__index = {}": "would miss this change to '__index'",
    "m.hold(setmetatable({}, {__mode = 'v'}), collectgarbage)": "may have collected",
    "m.hold(setmetatable({}, {__mode = 'v'}), collectgarbage, true) print 'ok'": "ok",
    "math.ceil, string.trim = nil, print print(m.shout('a'))": "A1",
    "print(debug.getinfo(1, 'l').currentline + 41)": "42",
}


@pytest.fixture(scope="module")
def port_for_outside_lua(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    write_port(folder, "load(arg[1])(require 'm')", m=TYPED)
    return folder


@pytest.mark.parametrize(("code", "expected"), OUTSIDE.items())
def test_lua_that_inspects_typed_code(code, expected, port_for_outside_lua):
    ended = run_ported(port_for_outside_lua, f"local m = ... {code}")
    if ended.returncode:
        assert ended.stdout == ""
        assert "PortError: " in ended.stderr
        assert expected in ended.stderr
    else:
        assert ended.stdout == f"{expected}\n"


def test_an_exact_module_has_luas_lines_if_code_may_catch_its_errors(tmp_path):
    module = "if not arg then return end\nreturn function() error('no') end"
    ended = run_port(tmp_path, "print(pcall((require 'm')))", m=module)
    assert ended.stdout == "false\t./m.lua:2: no\n"


def test_a_modules_unused_variable_dies_with_its_chunk(tmp_path):
    module = """
    local weak = setmetatable({}, {__mode = 'v'})
    local sample = setmetatable({}, {})
    weak[1] = sample
    return weak
    """
    main = "local weak = require 'm' collectgarbage() print(weak[1])"
    assert run_port(tmp_path, main, m=module).stdout == "nil\n"


def test_ordinary_input_that_the_run_lacked_does_not_raise(tmp_path):
    main = """
    local n = math.floor(tonumber(arg[1] or '1') or 1)
    local words, memo = {}, {}
    for i = 1, n do words[i] = "w" .. i end
    local function double(k)
      if not memo[k] then memo[k] = k * 2 end
      return memo[k]
    end
    local function named(word) return word or "none" end
    local function head()
      local first = words[1]
      if #words == 0 then return "empty" end
      return first:upper()
    end
    local function greeting(name) return name or "anyone" end
    local name = setmetatable({n > 0 and "ada" or nil}, {})[1]
    print(double(n), named(words[1]), head(), greeting(name), n == 9 or 3 == -4)
    """
    write_port(tmp_path, main, True)
    assert run_ported(tmp_path, "0.5").stdout == "0\tnone\tempty\tanyone\tfalse\n"


def test_a_script_may_shift_its_arguments(tmp_path):
    main = "if arg[1] == '-v' then table.remove(arg, 1) end print(arg[1])"
    write_port(tmp_path, main)
    assert run_ported(tmp_path, "-v", "file").stdout == "file\n"


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        ("print(arg[1], arg[1]:byte(1))", "é\t195\n"),
        ("local words = {...} print(words[1], arg[1])", "é\té\n"),
    ],
)
def test_arguments_beyond_ascii(main, expected, tmp_path):
    write_port(tmp_path, main)
    assert run_ported(tmp_path, "é").stdout == expected


def test_a_modules_counter_keeps_its_last_value(tmp_path):
    module = """
    local m = {}
    m.count = 0
    for _, size in ipairs({5, 6}) do
      print(m.count + size)
      m.count = m.count + 1
    end
    return m
    """
    ended = run_port(tmp_path, "print(require('m').count)", m=module)
    assert ended.stdout == "5\n7\n2\n"


def test_a_negative_numeral_is_compared_with_nil_without_a_warning(tmp_path):
    write_port(tmp_path, "print(nil == -4, -4 ~= false, -1 == true)")
    ended = run_ported(tmp_path)
    assert (ended.stdout, ended.stderr) == ("false\ttrue\tfalse\n", "")


def assert_same_as_lua(folder, *arguments):
    words = ["lua5.4", "main.lua", *arguments]
    expected = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    ended = run_ported(folder, *arguments)
    assert (ended.stdout, ended.stderr) == (expected.stdout, expected.stderr)
    assert expected.stdout


def test_an_integer_wraps_if_its_high_bits_reach_a_bit_operation(tmp_path):
    power = (
        "local function p%d(n) local x = 1 for _ = 1, n do x = x * 3 end return x end"
    )
    main = "\n".join(power % at for at in range(6))
    main += """
    local n = math.tointeger(tonumber(arg[1] or '5'))
    local kept = {rest = p0(n) % 1000}
    print(kept.rest & 255, (p1(n) // 7 + 1) & 255, math.max(p2(n), 9) & 255)
    print(math.floor(p3(n) / 1e17) | 1, math.abs(p4(n)) % 5 ~ 1, p5(n) % 1024 | 1)
    """
    write_port(tmp_path, main, True)
    for count in ("40", "45"):
        assert_same_as_lua(tmp_path, count)
    # The low bits are all that a power of two leaves.
    assert "(p5(n) % 1024)" in (tmp_path / "ported" / "main.py").read_text()


def test_outside_lua_gets_no_integer_beyond_64_bits(tmp_path):
    (tmp_path / "outside.lua").write_text("return function(x) print(x, x >> 60) end")
    main = """local show = require 'outside'
    local function power(way)
      local x = 1
      for _ = 1, arg[1] == way and 45 or 5 do x = x * 3 end
      return x
    end
    local function pair() return power('pair'), 0 end
    local function pass(...) show(...) end
    local kept = {power('item')}
    show(power('call')) show(power('sum') + 1) show(pair()) pass(power('rest'))
    show(kept[1]) show(table.unpack({power('unpack')}))"""
    write_port(tmp_path, main, True)
    assert_same_as_lua(tmp_path)
    for count, way in enumerate(["call", "sum", "pair", "rest", "item", "unpack"]):
        ended = run_ported(tmp_path, way)
        assert len(ended.stdout.splitlines()) == count
        assert "only 64 bits" in ended.stderr


def test_outside_lua_cannot_yield_across_the_library(tmp_path):
    outside = """return function(m, may_yield)
      local function pause() if may_yield then coroutine.yield('yielded') end end
      local function try(f, ...) print(coroutine.resume(coroutine.create(f), ...)) end
      m.hooks.pause = pause
      try(m.show) try(m.print) try(m.format) try(m.sort)
      try(m.sort_with, function(a, b) pause() return a < b end)
      try(m.replace_with, function(a) pause() return a end)
      try(m.replace_within, function(a) pause() return a end)
    end"""
    (tmp_path / "outside.lua").write_text(outside)
    module = """
    local m = {hooks = setmetatable({}, {__mode = 'k'})}
    local Box = {}
    Box.__index = Box
    function Box.new() return setmetatable({}, Box) end
    function Box:__tostring() m.hooks.pause() return 'box' end
    function m.show() return tostring(Box.new()) end
    function m.print() print(Box.new()) return 1 end
    function m.format() return ('%s!'):format(Box.new()) end
    function m.sort()
      local xs = {2, 1}
      table.sort(xs, function(a, b) m.hooks.pause() return a < b end)
      return xs[1]
    end
    function m.sort_with(less) local xs = {2, 1} table.sort(xs, less) return xs[1] end
    function m.replace_with(change) return (('a'):gsub('.', change)) end
    function m.replace_within(change)
      return (('<a>'):gsub('<(.)>', function(a) return (a:gsub('.', change)) end))
    end
    return m
    """
    write_port(tmp_path, "require 'outside'(require 'm', arg[1])", True, m=module)
    assert_same_as_lua(tmp_path, "yield")
    # The inner call stops a yield, so the outer needs no exact form.
    assert "_PATTERN.sub(" in (tmp_path / "ported" / "m.py").read_text()


def test_a_loop_takes_the_first_of_a_calls_results(tmp_path):
    main = """local function one(n) return setmetatable({n, x = n}, {__mode = 'k'}) end
    local function two(n) return one(n), 'unused' end
    local function some(n) if n > 0 then return one(n) end end
    for _, n in ipairs(one(1)) do print(n) end
    for _, n in pairs(two(2)) do print(n) end
    for _, n in ipairs(some(3)) do print(n) end"""
    write_port(tmp_path, main, True)
    assert_same_as_lua(tmp_path)
    text = (tmp_path / "ported" / "main.py").read_text()
    assert "each_item(one(1))" in text and "each_pair(two(2)[0])" in text
    assert "entries(ipairs" in text


def test_a_port_does_not_run_without_its_assertions(tmp_path, monkeypatch):
    main = """local function pick(n) if n > 0 then return 'ab' end return 2 end
    local word = pick(arg[1] and 0 or 1)
    print(word:rep(2))"""
    write_port(tmp_path, main, True)
    assert "assert " in (tmp_path / "ported" / "main.py").read_text()
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    ended = run_ported(tmp_path, "number")
    assert ended.stdout == ""
    assert "needs its assertions" in ended.stderr


LIBRARY = """
local m = {}
local function count(t) local n = 0 for _ in pairs(t) do n = n + 1 end return n end
function m.is_small(k)
  return type(k) == 'number' and 1 <= k and k <= 3 and math.floor(k) == k
end
function m.size(v)
  local kind = type(v)
  if kind == 'string' then return #v elseif kind == 'number' then return v + 1 end
  return kind == 'function' and -1 or 0
end
function m.was(v)
  local kind = type(v)
  v = 'changed'
  return kind == 'string'
end
local function check(n)
  assert(type(n) == 'number' and n > 0 or n == true, 'bad ' .. tostring(n))
end
function m.next(n) check(n) return n == true and 1 or n + 1 end
function m.clamp(x, low, high) return x < low and low or x > high and high or x end
function m.split(text)
  local parts = {}
  text:gsub('[^.]+', function(part) parts[#parts + 1] = part end)
  return table.concat(parts, '|')
end
function m.code(text)
  local a, b, c = text:byte(1, 3)
  return ('%.4x %.3d'):format((a or -1) + (b or 0), c or -1)
end
local function area(w, h) return w * (h or w) end
function m.area(...) return area(...) end
local names = count(m)
function m.names() return names end
return m
"""


def test_the_usual_idioms_of_a_library(tmp_path):
    main = """local m = require 'm'
    local text, n = arg[1] or 'a.b', tonumber(arg[2] or '2.5')
    for _, v in ipairs({n, 2, text, {}, print, true}) do
      print(m.is_small(v), m.size(v), m.was(v), (pcall(m.next, v)))
    end
    print(m.clamp(n, 1, 3), m.split(text), m.code(text), m.names())
    print(m.area(table.unpack({n, 3, 4})), m.area(table.unpack({n})))"""
    write_port(tmp_path, main, True, m=LIBRARY)
    for arguments in [(), ("", "-1"), ("x", "3.0"), ("..long.", "7")]:
        assert_same_as_lua(tmp_path, *arguments)
    text = (tmp_path / "ported" / "m.py").read_text()
    forms = ["1 <= k <= 3 and round_down(k) == k", "len(v)", "substitute(", "padded("]
    forms += ["low if x < low else ", "def area(w: "]
    assert [it for it in forms if it not in text] == []
    assert "lua_type(v)" in text.partition("def was")[2].partition("def ")[0]


def test_a_module_that_lets_a_function_add_to_it_stays_a_table(tmp_path):
    module = """local m = {}
    function m.one() return 1 end
    local function extend(t, name) t[name] = m.one end
    extend(m, 'other')
    return m"""
    write_port(tmp_path, "print(require('m').other())", True, m=module)
    assert_same_as_lua(tmp_path)


def test_a_traceback_may_be_made_but_never_seen(tmp_path):
    main = """
    local function trace(e) return tostring(e) .. debug.traceback('', 2):sub(2) end
    local function fail() error('no', 0) end
    local function try(is_expected)
      local ok, result = xpcall(fail, trace)
      if ok then return result elseif not is_expected then error(result, 0) end
      return 'failed'
    end
    print(try(true), not xpcall(fail, debug.traceback))
    if arg[1] == 'caught' then print(pcall(try)) end
    if arg[1] == 'read' then print(xpcall(fail, trace)) end
    if arg[1] == 'bare' then print(xpcall(fail, debug.traceback)) end
    if arg[1] == 'shown' then xpcall(fail, function(e) print(trace(e)) end) end"""
    write_port(tmp_path, main, True)
    assert_same_as_lua(tmp_path)
    for way in ("caught", "read", "bare", "shown"):
        ended = run_ported(tmp_path, way)
        assert ended.stdout == "failed\ttrue\n"
        assert "PortError" in ended.stderr


def test_an_error_that_blames_pcall_has_no_position(tmp_path):
    main = """local function half(n)
      if n % 2 == 1 then error('odd', 2) end
      return n // 2
    end
    print(half(4), half(6))
    local ok, message = pcall(half, 3)
    print(ok, message)"""
    write_port(tmp_path, main, True)
    assert_same_as_lua(tmp_path)
