"""The base, coroutine and package libraries, compared with real Lua's."""

import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context

import greenlet
import pytest
from lupa.lua54 import LuaRuntime

from intopy.runtime.lua.core.state import State, active_state
from intopy.runtime.lua.loader.sources import load_string
from intopy.runtime.lua.startup.opening import open_state

PRELUDE = (
    "local lines = {} local function log(...) local row = table.pack(...)"
    " for i = 1, row.n do row[i] = tostring(row[i]):gsub('0x%x+', 'ADDRESS') end"
    " lines[#lines + 1] = table.concat(row, ' | ') end"
    " local function try(...) log(pcall(...)) end"
    " local function closer(name, f) return setmetatable({}, {__close ="
    " function(_, e) log('close', name, e) if f then f() end end}) end "
)


def fresh_context():
    context = Context()
    context.run(active_state.set, open_state(State()))
    return context


def run(source, context=None):
    context = context or fresh_context()
    environment = context[active_state].globals
    return context.run(lambda: load_string(source, "=case", environment)())


def assert_agrees(case):
    source = f"{PRELUDE}{case}\nreturn table.concat(lines, '\\n')"
    real = LuaRuntime(encoding="latin-1")
    expected = real.eval("function(s) return assert(load(s, '=case'))() end")(source)
    assert expected
    assert run(source).split("\n") == expected.split("\n")


BASE = {
    "select": """
        log(select('#')) log(select('#', nil, nil)) log(select(2, 1, 2, 3))
        log(select(-1, 1, 2)) log(select(-2, 1, 2)) log(select(9, 1))
        log(select('2', 1, 2)) log(select(2.0, 1, 2))
        try(select, 0) try(select, -3, 1, 2) try(select) try(select, 1.5)""",
    "tonumber": """
        for _, s in ipairs{'10', ' -ff ', '+z', '', '-', '1 0', '1_0', '0x1', 'Z\\0',
                           '\\178', ('z'):rep(200), '1.0'} do
          log(tonumber(s), tonumber(s, 2), tonumber(s, 16), tonumber(s, 36))
        end
        log(tonumber(nil), tonumber({}), tonumber(1.5), tonumber('1', nil))
        try(tonumber) try(tonumber, 1, 10) try(tonumber, '1', 1)
        try(tonumber, '1', 37)""",
    "types": """
        log(type(nil), type(true), type(1), type(''), type({}), type(log), type(type))
        log(type(io.stdout), type((coroutine.running())))
        try(type) try(tostring) log(tostring(nil))""",
    "metatables": """
        local t = setmetatable({}, {__metatable = false})
        log(getmetatable(t), getmetatable(1), getmetatable('').__index == string)
        try(setmetatable, t, {}) try(setmetatable, {}) try(setmetatable, 1, {})
        try(getmetatable) log(getmetatable(setmetatable({}, nil)))""",
    "raw": """
        local t = setmetatable({1}, {__index = error, __newindex = error,
                                     __len = error, __eq = error})
        log(rawget(t, 'x'), rawset(t, 'x', 2) == t, t.x, rawlen(t), rawlen('abc'))
        log(rawequal(t, {}), rawequal(1, 1.0), rawequal(true, 1), rawget(t, nil))
        try(rawget, t) try(rawset, t, 1) try(rawset, t, nil, 1) try(rawlen, 1)
        try(rawequal, 1)""",
    "error and assert": """
        local function fail(level) error('m', level) end
        for level = -1, 3 do try(function() fail(level) end) end
        try(error) try(error, 12) try(error, 'm', 'x')
        log(assert(1, nil, 3)) log(assert(0))
        try(assert) try(assert, false) try(assert, nil, nil) try(assert, false, 12)
        try(function() assert(false, 'm') end)""",
    "pcall": """
        try(function() end) try(function(...) return ... end, nil, nil)
        try(pcall) try(nil) try(pcall, pcall, error, 'x')
        try(setmetatable({}, {__call = function(_, a) return a end}), 4)""",
    "xpcall": """
        local function handler(e) log('handler', e) return 'handled', 2 end
        log(xpcall(function() local a <close> = closer'a' error('e') end, handler))
        log(xpcall(function(...) try(error, 'inner') return ... end, handler, 1, 2))
        log(xpcall(nil, handler)) try(xpcall, error) log(xpcall(error, function() end))
        log(xpcall(error, error))""",
    "overflow in the handler of an overflow": """
        local function endless() return 1 + endless() end
        log(xpcall(endless, function() try(endless) return 'handled' end))""",
    "an error removes the frames above a closing method": """
        local function levels()
          for level = 3, 4 do log((debug.getinfo(level, 'S') or {}).what) end
        end
        local function body(leave) local a <close> = closer('a', levels) leave() end
        try(body, os.clock) try(body, error) xpcall(body, type, error)
        local co = coroutine.create(body)
        coroutine.resume(co, coroutine.yield) coroutine.close(co)""",
    "endless recursion": """
        local function overflows(f)
          local ok, e = pcall(f) log(ok, e:find('stack overflow') ~= nil)
        end
        local function plain() return 1 + plain() end
        local function protected() error(select(2, pcall(protected))) end
        local function resumed() coroutine.wrap(resumed)() end
        overflows(plain) overflows(protected) overflows(resumed)
        overflows(coroutine.wrap(plain))""",
    "load": """
        log(load('return 1, ...')(2)) log(load('x = ')) log(load('x = ', '@f.lua'))
        log(load('return x', 'n', 't', {x = 3})()) log(load('', 'n', 'b'))
        log(load('\\27Lua', 'n', 't')) try(load('return x', '=n', 't', nil))
        try(load('error("e")\\n', nil)) try(load) log(load(12))
        log(load('return _ENV', '=n', 't', 5)())
        local f = load('local old = _ENV _ENV = 7 return old', '=n', 't', 1)
        log(f(), f())""",
    "load from a reader": """
        local pieces = {'return ', 4, 2, '', 'never'}
        log(load(function() return table.remove(pieces, 1) end)())
        try(load, function() return {} end) try(load, function() error('r') end)
        log(load(function() end)())""",
}

COROUTINES = {
    "values": """
        local co = coroutine.create(function(...)
          log(coroutine.yield(...)) log(coroutine.yield()) log(coroutine.yield(nil))
          return 1, 2
        end)
        log(coroutine.resume(co, 1, nil)) log(coroutine.resume(co))
        log(coroutine.resume(co, nil)) log(coroutine.resume(co, 1, 2))
        log(coroutine.resume(co)) try(coroutine.resume, 1) try(coroutine.create, {})
        log(coroutine.wrap(function() end)())""",
    "status": """
        local main, outer = coroutine.running()
        outer = coroutine.create(function()
          log(coroutine.status(outer), coroutine.status(main), coroutine.isyieldable())
          log(coroutine.running() == outer, select(2, coroutine.running()))
          coroutine.wrap(function()
            log(coroutine.status(outer)) log(coroutine.resume(outer))
            log(coroutine.resume(main)) try(coroutine.close, outer)
          end)()
          coroutine.yield()
        end)
        for _ = 1, 3 do log(coroutine.status(outer)) coroutine.resume(outer) end
        log(coroutine.isyieldable(), coroutine.isyieldable(outer))
        try(coroutine.yield) try(coroutine.close, main)""",
    "changing resumers": """
        local count = coroutine.wrap(function()
          for i = 1, 9 do coroutine.yield(i) end
        end)
        log(count(), coroutine.wrap(count)(), count(), coroutine.wrap(count)())""",
    "wrap and errors": """
        local f = coroutine.wrap(function() local a <close> = closer'a' error('e') end)
        try(function() f() end) try(function() f() end)
        log(xpcall(coroutine.wrap(function() error({}) end), type))""",
    "yields across calls": """
        local t = setmetatable({}, {__index = function() return coroutine.yield(1) end})
        local f = coroutine.wrap(function()
          log(xpcall(function() error(t.x) end, string.upper))
          for v in coroutine.yield, 2 do log(v) end
          local a <close> = closer('a', coroutine.yield)
        end)
        log(f()) try(error, 'outside') log(f('x')) log(f(3)) log(f()) log(f())""",
    "yields that can't cross": """
        coroutine.wrap(function()
          try(table.sort, {1, 2, 3}, coroutine.yield)
          try(string.gsub, 'a', '.', coroutine.yield)
          string.gsub('a', '(.)', function() log(coroutine.isyieldable()) end)
          package.preload.m = coroutine.yield try(require, 'm')
          log(coroutine.isyieldable())
        end)()""",
    "close": """
        local co = coroutine.create(function()
          local a <close> = closer'a'
          try(function()
            local b <close> = closer('b', coroutine.yield)
            local c <close> = closer('c', function() error('from c') end)
            coroutine.yield()
          end)
          log('never')
        end)
        coroutine.resume(co) log(coroutine.close(co)) log(coroutine.close(co))
        co = coroutine.create(error)
        log(coroutine.close(co), coroutine.status(co), coroutine.resume(co))""",
    "a failed coroutine waits to be closed": """
        local co = coroutine.create(function()
          local a <close> = closer'a' local b <close> = closer'b' error('e')
        end)
        log(coroutine.resume(co)) log(coroutine.status(co), coroutine.resume(co))
        log(debug.getinfo(co, 1, 'l').currentline)
        log(coroutine.close(co)) log(coroutine.close(co))""",
    "a dropped coroutine closes nothing": """
        coroutine.wrap(function() local a <close> = closer'a' coroutine.yield() end)()
        collectgarbage() log('end')""",
    "an ended coroutine holds nothing": """
        local held = setmetatable({}, {__mode = 'v'})
        local function new() held[#held + 1] = {} local t = {} held[1] = t return t end
        local first = coroutine.create(function(argument) return new(), argument end)
        coroutine.resume(first, new()) collectgarbage() log(next(held))
        coroutine.resume(coroutine.create(function() error(new()) end))
        collectgarbage() log(next(held), coroutine.status(first))""",
    "an ended coroutine stays dead while others run": """
        local ended = {}
        for i = 1, 3 do
          local co = coroutine.create(function(...)
            for _, old in ipairs(ended) do
              log(coroutine.status(old), debug.traceback(old), coroutine.resume(old))
            end
            return coroutine.yield(...)
          end)
          log(coroutine.resume(co, table.unpack({1, 2, 3}, 1, i)))
          if i == 2 then log(coroutine.close(co)) else log(coroutine.resume(co, i)) end
          ended[i] = co
        end""",
}

PACKAGES = {
    "require": """
        log(require'a.b') log(require'a.b') log(require'folder') log(require'silent')
        log(require'falsy') log(require'falsy') try(require, 'bad')
        try(require, 'no.such') try(require)""",
    "searchers": """
        package.preload.p = function(...) return table.concat({...}, ' ') end
        log(require'p')
        package.searchers = {function() return 1 end, function() end,
                             function(n) return n == 'x' and string.rep, 2 end}
        log(require'x') try(require, 'y')
        package.searchers = nil try(require, 'y')""",
    "paths": """
        log(package.searchpath('a.b', '?.x;?.lua')) log(package.searchpath('a.c', '?;'))
        log(package.searchpath('a-b', '?.lua', '-', '/'))
        log(package.searchpath('a.b', '?.lua', '')) log(package.config)
        package.path = {} try(require, 'x')""",
    "files": """
        log(dofile'a/b.lua') log(loadfile('a/b.lua', 't', {})(1, 2))
        try(dofile, 'marked.lua') log(loadfile'bad.lua') try(dofile, 'none.lua')
        log(loadfile'a') log(loadfile('a/b.lua', 'b'))""",
}

FILES = {
    "a/b.lua": b"local name, path = ... return (name or '-') .. (path or '-')",
    "folder/init.lua": b"return 'init'",
    "silent.lua": b"",
    "falsy.lua": b"return false",
    "bad.lua": b"\nx = = 1",
    "marked.lua": b"\xef\xbb\xbf#!/bin/lua\nerror('\xe9')",
}


@pytest.mark.parametrize("name", BASE)
def test_base(name):
    assert_agrees(BASE[name])


@pytest.mark.parametrize("name", COROUTINES)
def test_coroutines(name):
    assert_agrees(COROUTINES[name])


def on_a_shallow_stack(action):
    """Only there are greenlets used again."""
    with ThreadPoolExecutor() as executor:
        return executor.submit(action).result()


def test_coroutines_that_inherit_greenlets():
    cases = [*COROUTINES.values()] * 2
    on_a_shallow_stack(lambda: [assert_agrees(case) for case in cases])


def test_coroutines_in_turn_share_a_greenlet():
    context, seen = fresh_context(), set()
    context[active_state].globals["note"] = lambda: seen.add(greenlet.getcurrent())
    source = """
        for _ = 1, 3 do
          coroutine.wrap(function() note() return {} end)()
          coroutine.wrap(function() note() coroutine.yield() end)()
        end"""
    on_a_shallow_stack(lambda: run(source, context))
    assert len(seen) == 1


@pytest.mark.parametrize("source", ["return 7", "return coroutine.wrap(math.abs)(7)"])
def test_a_hosts_greenlet_outlives_the_coroutine_that_made_it(source):
    def outlive():
        context, made = fresh_context(), []
        context[active_state].globals["make"] = lambda: made.append(
            greenlet.greenlet(lambda: run(source, context))
        )
        run("coroutine.wrap(make)()", context)
        return made[0].switch(), run("return coroutine.wrap(math.abs)(8)", context)

    assert on_a_shallow_stack(outlive) == (7, 8)


@pytest.mark.parametrize("offset", range(12))
def test_overflowing_at_any_point_of_a_coroutine_s_start(offset):
    source = f"""
        local function nest() coroutine.wrap(nest)() end
        local function at(depth) if depth == 0 then nest() else at(depth - 1) end end
        return select(2, pcall(at, {sys.getrecursionlimit() - 200 + offset}))"""
    assert "stack overflow" in run(source)


def test_a_coroutine_gets_no_less_room_after_one_that_started_deep():
    source = """
        local function room()
          local depth = 0
          local function descend() depth = depth + 1 descend() end
          pcall(descend)
          return depth
        end
        local function at(depth)
          if depth == 0 then return (coroutine.wrap(room)()) end
          return (at(depth - 1))
        end
        return at(500), at(0)"""
    deep, shallow = on_a_shallow_stack(lambda: run(source))
    assert shallow > deep + 400


@pytest.mark.parametrize("name", PACKAGES)
def test_packages(name, tmp_path, monkeypatch):
    for file_name, data in FILES.items():
        (tmp_path / file_name).parent.mkdir(exist_ok=True)
        (tmp_path / file_name).write_bytes(data)
    monkeypatch.chdir(tmp_path)
    paths = "package.path = './?.lua;./?/init.lua' package.cpath = './?.so'"
    assert_agrees(paths + PACKAGES[name])


def test_the_versioned_variable_sets_the_path_around_the_default(monkeypatch):
    monkeypatch.delenv("LUA_PATH_5_4", raising=False)
    monkeypatch.delenv("LUA_PATH", raising=False)
    default = run("return package.path")
    monkeypatch.setenv("LUA_PATH", "a/?.lua")
    assert run("return package.path") == "a/?.lua"
    monkeypatch.setenv("LUA_PATH_5_4", "b/?.lua;;c/?.lua")
    assert run("return package.path") == f"b/?.lua;{default};c/?.lua"


def test_warnings_are_off_until_asked_for(capsys):
    run("warn('a') warn('@on') warn('b', 1) warn('@', 'c') warn('@off') warn('d')")
    assert capsys.readouterr().err == "Lua warning: b1\nLua warning: @c\n"


def test_dropped_coroutines_are_freed():
    def suspended():
        gc.collect()
        kinds = (each for each in gc.get_objects() if type(each) is greenlet.greenlet)
        return sum(bool(each.gr_frame and each.gr_context) for each in kinds)

    greenlet.getcurrent()
    before = suspended()
    run("""
        local function forever(inner)
          return coroutine.wrap(function()
            while true do coroutine.yield(inner and inner()) end
          end)
        end
        for _ = 1, 50 do forever(forever())() end
        local chain
        for _ = 1, 2000 do
          local link = coroutine.wrap(function(held) coroutine.yield() end)
          link(chain) chain = link
        end
        chain = nil""")
    assert suspended() <= before


def test_a_coroutine_stays_with_the_python_thread_that_started_it():
    context = fresh_context()
    run("co = coroutine.create(coroutine.yield) coroutine.resume(co)", context)
    results = []
    resume = "return select(2, coroutine.resume(co, 1))"
    thread = threading.Thread(target=lambda: results.append(run(resume, context)))
    thread.start()
    thread.join()
    assert "another Python thread" in results[0]
    assert run(resume, context) == 1
