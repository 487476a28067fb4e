from contextlib import suppress

import pytest
from command_line import write
from lupa import lua54

import intopy
from intopy.lua import LuaError, LuaLimitError, LuaRuntime


def test_the_default_library_reaches_nothing_outside():
    names = "io dofile loadfile string.dump os.execute os.exit os.getenv os.remove"
    names += " os.rename os.tmpname os.setlocale package.loadlib package.searchpath"
    names += " package.loaded.io debug.getregistry debug.getupvalue debug.setmetatable"
    names += " require('os').execute debug.getinfo(1).func python"
    lua = LuaRuntime()
    assert [name for name in names.split() if lua.eval(name) is not None] == []


def test_files_are_required_only_from_granted_folders(workspace):
    write({"secret.lua": "return 1", "mods/a/init.lua": "return 2"})
    write({"mods/made.py": intopy.transpile("return 3", name="made.lua")})
    granted = LuaRuntime(module_folders=["mods"])
    assert granted.require("a")[0] == 2
    for lua in (LuaRuntime(), granted):
        lua.execute("package.path = './?.lua;mods/?.lua'")
        for name in ("secret", "../secret", str(workspace / "secret"), "made", "io"):
            with pytest.raises(LuaError, match="not found"):
                lua.require(name)
    assert (
        LuaRuntime(full_library=True).eval("io.open('secret.lua'):read()") == "return 1"
    )


@pytest.mark.parametrize("options", [{}, {"full_library": True, "max_steps": 10**6}])
def test_binary_chunks_are_refused(options):
    dump = LuaRuntime(None, full_library=True).eval("string.dump(function() end)")
    lua = LuaRuntime(**options)
    assert "attempt to load a binary chunk" in lua.eval("load(..., 'x', 'b')", dump)[1]
    with pytest.raises(LuaError, match="binary chunk"):
        lua.execute(dump)


@pytest.mark.parametrize(
    "use",
    [
        "object.__class__",
        "object.real",
        "f.__globals__",
        "select(2, pcall(f)).__traceback__",
        "getmetatable(object).__index(f, '__globals__')",
        "getmetatable(object).__index('', 'format')",
        "(function() object.x = 1 end)()",
    ],
)
def test_pythons_attributes_are_hidden(use):
    with pytest.raises(LuaError):
        LuaRuntime().execute(f"local object, f = ... return {use}", 1j, lambda: 1 / 0)


def test_optimised_reads_find_no_attribute_of_the_runtimes_own():
    lua = LuaRuntime()
    values = lua.eval("{coroutine.create(print), coroutine.running(), ...}", 1j, len)
    reader = "function(v) for _ = 1, 2 do if v.%s then return true end end end"
    for place, value in enumerate(values.__value__.array_[1:], 1):
        for name in {*dir(value), "__class__"} - {*dir(object), "function"}:
            with suppress(LuaError):
                assert not lua.eval(reader % name)(values[place]), name


def test_tables_show_nothing_of_python():
    assert (
        LuaRuntime().eval("_G.__class__, _G.__dict__, _G.hash_, ('').encode")
        == (None,) * 4
    )


SPIN = "function() while true do end end"
ENDLESS = "setmetatable({}, {__index = type, __newindex = rawequal,"
ENDLESS += " __len = function() return 1 << 30 end})"
RUNAWAYS = [
    "while true do end",
    "repeat until false",
    "::again:: goto again",
    "for i = 1, math.huge do end",
    "for _ in math.random, 1, 1 do end",
    "local t = {1} for i in ipairs(t) do t[i + 1] = i end",
    "local t = {} while true do t[#t + 1] = 1 table.insert(t, 1) end",
    "for _ in ipairs(setmetatable({}, {__index = type})) do end",
    "local a, b; function a() return b() end function b() return a() end a()",
    "local function f() return f() end f()",
    "local t = {} t.f = function() return t.f() end t.f()",
    "local function f() pcall(f) pcall(f) end f()",
    f"while true do pcall({SPIN}) end",
    f"xpcall(error, {SPIN})",
    f"xpcall({SPIN}, {SPIN})",
    f"while true do coroutine.resume(coroutine.create({SPIN})) end",
    f"local _ <close> = setmetatable({{}}, {{__close = {SPIN}}})",
    f"local _ <close> = setmetatable({{}}, {{__close = {SPIN}}}) while true do end",
    f"setmetatable({{}}, {{__gc = {SPIN}}}) collectgarbage()",
    f"swallow({SPIN})",
    "load('while true do end')()",
    "('a'):rep(50):find(('a*'):rep(20) .. 'b')",
    "string.match(('a'):rep(50), ('a-'):rep(20) .. 'b')",
    "for _ in ('a'):rep(50):gmatch(('a*'):rep(20) .. 'b') do end",
    "('a'):rep(50):gsub(('a*'):rep(20) .. 'b', '')",
    "table.move({}, 1, 1 << 60, 2)",
    f"table.insert({ENDLESS}, 1, 1)",
    f"table.remove({ENDLESS}, 1)",
    f"table.concat({ENDLESS})",
    f"table.sort({ENDLESS})",
]


@pytest.mark.parametrize(
    ("options", "limit"),
    [({"max_steps": 20_000}, "steps"), ({"max_seconds": 0.02}, "time")],
)
@pytest.mark.parametrize("script", RUNAWAYS)
def test_a_runaway_is_stopped(script, options, limit):
    def swallow(function):
        with suppress(LuaError):
            function()

    lua = LuaRuntime(**options)
    lua.globals().swallow = swallow
    with pytest.raises(LuaLimitError) as caught:
        lua.execute(script)
    assert caught.value.value == limit
    assert lua.eval("1 + 1") == 2


@pytest.mark.parametrize(
    "script",
    [
        "string.rep('x', 1e12)",
        "pcall(string.rep, '', 1e12, 'x')",
        "local s = 'x' while true do s = s .. s end",
        "local t = {s = 'x'} while true do t.s = t.s .. 1 .. t.s end",
        "table.concat({big, big})",
        "table.concat({big, big}, '', 1, 2)",
        "table.concat({1, 2, 3}, big)",
        "big:gsub('.', '%0%0')",
        "big:gsub('', 'ab')",
        "big:gsub('x', {x = big})",
        "big:gsub('x', function() return big end)",
        "('%s%s'):format(big, big)",
        "local t = setmetatable({}, {__name = big}) return ('%s%s'):format(t, t)",
        "string.pack('c2000000000', '')",
        "load(math.random)",
        "for _ = 1, 20 do big = select(2, pcall(require, big)) end",
        "for _ = 1, 50 do big = debug.traceback(big) end",
    ],
)
def test_a_long_string_is_refused(script):
    lua = LuaRuntime(max_size=1000)
    lua.execute("big = ('x'):rep(600)")
    with pytest.raises(LuaLimitError) as caught:
        lua.execute(script)
    assert caught.value.value == "size"


@pytest.mark.parametrize(
    "expression",
    [
        "('hello world'):gsub('(o)(%s?)', '%2%1', 1)",
        "('abc'):gsub('%w', {a = 1, b = false})",
        "('abc'):gsub('()b', function(at) return at end)",
        "('a,b'):find('(%w),'), ('a.b'):find('.', 1, true)",
        "table.concat(setmetatable({1, 2}, {}), '-'), table.concat({1, 2, 3}, '', 2)",
        "#table.move({1, 2}, 1, 5000, 2), table.remove(setmetatable({4, 5}, {}), 1)",
        "(function(t) table.sort(t) return table.unpack(t) end)({2.5, 1, 2})",
        "string.unpack('c2i2', string.pack('c2i2', 'a', 7))",
        "('%q'):format(('\\0011\\0'):rep(2000))",
        "pcall(string.rep)",
        "pairs({}) == next, table.concat({('x'):rep(9000):byte(1, -1)}, 0.5, 2, 8500)",
        "pcall(function() return ('x'):rep() end)",
        "pcall(function() local t = {} return 'a' .. t end)",
        "pcall(function() table.insert({}, 5, 1) end)",
        "pcall(function() table.concat({{}}, '', 1) end)",
        "pcall(function() table.sort(1) end)",
        "pcall(function() table.sort('x') end)",
        "pcall(function() table.concat('x') end)",
    ],
)
def test_limits_change_no_result(expression):
    assert LuaRuntime(max_steps=10**6).eval(expression) == lua54.LuaRuntime().eval(
        expression
    )


@pytest.mark.parametrize(
    "use",
    ["_ = s + s", "_ = 1 - s", "_ = -s", "math.sqrt(s)", "for _ = 1, s do end"],
)
@pytest.mark.parametrize("byte", "x0")
def test_reading_a_long_string_as_a_number_takes_steps(use, byte):
    lua = LuaRuntime(max_steps=5000)
    lua.execute("s = (...):rep(100000)", byte)
    with pytest.raises(LuaLimitError):
        lua.execute(f"for _ = 1, 10 do pcall(function() {use} end) end")


def test_each_call_has_the_whole_allowance():
    count = LuaRuntime(max_steps=1000).eval("function(n) for _ = 1, n do end end")
    for _ in range(3):
        count(999)
    with pytest.raises(LuaLimitError):
        count(1000)
