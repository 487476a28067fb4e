"""What a collection frees and keeps, in every form, when another file asks for it."""

import re
import sys
import sysconfig
from random import Random

import pytest
from lupa.lua54 import LuaRuntime as RealLua

import intopy
from intopy.lua import LuaRuntime
from intopy.runtime.cpython.frame_variables import frames_from
from intopy.runtime.lua.collector.trial_deletion import TrialDeletion

HAS_NO_GIL = sysconfig.get_config_var("Py_GIL_DISABLED")
TOOLS = """
local seen, counts = setmetatable({}, {__mode = "k"}), {}
function watch(object) seen[object] = true return object end
function count()
  collectgarbage() collectgarbage()
  local n = 0
  for _ in pairs(seen) do n = n + 1 end
  counts[#counts + 1] = n
  return n
end
function counted() return table.concat(counts, " ") end
function pass(...) return ... end
"""
SCOPES = [
    "local kept = watch({}) do local gone = watch({}) count() end count()",
    "for i = 1, 3 do local t = watch({}) if i == 2 then break end end count()",
    "do local t = watch({}) local f = function() return t end f() end count()",
    "do local t = watch({}) g = function() return t end end count() g = nil count()",
    "local t = {} t.x = watch(pass({}) or pass(nil)) count() t.x = nil count()",
    "watch(function() end) count() local function f() end watch(f) count()",
    "do local t = watch({}) t.t = t count() end count()",
    "local a = {} a.a, a.b = a, watch({}) count() a = nil count()",
    "local function f(a, ...) count() end f(watch({}), watch({})) count()",
    "local t = {watch({}), count(), function() end} count()",
    "for _, v in ipairs({watch({}), watch({})}) do count() end count()",
    "local i = 0 ::again:: i = i + 1 do local t = watch({}) end count()"
    " if i < 2 then goto again end",
    "local co = coroutine.wrap(function() local a = watch({})"
    " do local b = watch({}) end coroutine.yield() end) co() count() co = nil count()",
    "local function f() local t = watch({}) error(t) end pcall(f) count()",
]
# Each waits inside `script(self)`, where `self` holds the coroutine.
WAITS = [
    "coroutine.yield()",
    "coroutine.yield(self)",
    "coroutine.yield(1, self, self.co)",
    "self:wait()",
    "return self:wait(1, 2)",
    "self:wait(1, 2, 3, self)",
    "pcall(self.wait, self)",
    "pcall(self.wait, self, 1, self)",
    "xpcall(self.wait, print, self, 3)",
    "xpcall(self.wait, function() return self end)",
    "pcall(function() coroutine.yield() return self end)",
    "local function inner() self.n = 1 coroutine.yield() end inner()",
    "local other = {owner = self} other.owner:wait()",
    "error(self)",
]
ENTITIES = """
local Entity = {}
Entity.__index = Entity
function Entity:wait() coroutine.yield() end
local function script(self) %s end
local kept
for i = 1, 40 do
  local direct = watch(setmetatable({co = coroutine.create(script)}, Entity))
  coroutine.resume(direct.co, direct, 1, direct)
  local closed = watch(setmetatable({}, Entity))
  closed.co = coroutine.create(function() script(closed) end)
  coroutine.resume(closed.co)
  if i == 7 then kept = {direct, closed} end
end
count()
assert(coroutine.status(kept[1].co) == coroutine.status(kept[2].co))
return coroutine.resume(kept[2].co) and 1
"""


pytestmark = pytest.mark.usefixtures("small_heap")


def agree(source, form, folder):
    real = RealLua()
    real.execute(TOOLS)
    result = real.execute(source)
    if form != "run":
        text = intopy.transpile(
            source, name="case.lua", library=True, optimise=form == "optimised"
        )
        (folder / "case.py").write_text(text, encoding="utf-8")
        source = f"return dofile([[{folder / 'case.lua'}]])"
    lua = LuaRuntime(full_library=True)
    lua.execute(TOOLS)
    assert lua.execute(source) == result
    assert lua.eval("counted()") == real.eval("counted()") != ""


every_form = pytest.mark.parametrize("form", ["run", "file", "optimised"])


@every_form
@pytest.mark.parametrize("source", SCOPES)
@pytest.mark.parametrize("wrapping", ["%s", "(function() %s end)()"])
def test_a_value_lives_as_long_as_in_lua(wrapping, source, form, tmp_path):
    if HAS_NO_GIL and (wrapping, form) == ("%s", "file") and "function" in source:
        pytest.skip("this build counts no references to top-level functions")
    agree(wrapping % source, form, tmp_path)


@every_form
@pytest.mark.parametrize("wait", WAITS)
def test_a_dropped_coroutine_is_freed_wherever_it_waits(wait, form, tmp_path):
    agree(ENTITIES % wait, form, tmp_path)


@pytest.mark.parametrize("wait", WAITS[:-2])
def test_what_only_the_host_holds_is_kept(wait):
    lua = LuaRuntime()
    lua.execute(TOOLS)
    make = lua.execute(f"""
        local function script(self) {wait} end
        return function()
          local e = watch({{co = coroutine.create(script)}})
          function e.wait() coroutine.yield() end
          coroutine.resume(e.co, e)
          return e, watch(function() return e end)
        end""")
    table, function = make()[0], make()[1]
    assert lua.eval("count()") == 3
    status = lua.eval("function(e) return coroutine.status(e.co) end")
    assert status(table) == status(function()) == "suspended"
    del table, function
    assert lua.eval("count()") == 0


OPERANDS = """
local function alive(...)
  for _, each in ipairs({...}) do assert(not each.is_finalized, "finalized early") end
end
local class = {__gc = function(self) self.is_finalized = true end}
class.__index = class
local function new() return setmetatable({}, class) end
local function late() collectgarbage() return new() end
local function use(...) alive(...) return new() end
class.use, class.__add, class.__concat, class.__call = use, use, use, use
local function all(t)
  for k, v in pairs(t) do alive(v, type(k) == 'table' and k or v) end
  return new()
end
"""
SHAPES = [
    *("use($, $)", "($ + $)", "$:use($, $)", "($ and $)", "($ .. $ .. $)", "$($)"),
    *("all{$, $, x = $, y = $}", "all{[$] = $, $, $}", "all{x = $, [1] = $, z = $}"),
    *("(function() local z = $ return use(z, $) end)()", "use($, pass($, $))"),
]


@every_form
def test_no_waiting_operand_is_taken_for_dead(form, tmp_path):
    random = Random(1)

    def expression(depth):
        if not depth:
            return random.choice(["new()", "late()"])
        shape = random.choice(SHAPES)
        return re.sub(r"\$", lambda _: expression(random.randrange(depth)), shape)

    cases = "".join(f"function() alive({expression(2)}) end,\n" for _ in range(40))
    run = "for _, f in ipairs(cases) do f() coroutine.wrap(f)() end count()"
    agree(f"{OPERANDS} local cases = {{{cases}}} {run}", form, tmp_path)


def test_a_file_that_has_gone_out_of_scope_is_closed(tmp_path):
    lua = LuaRuntime(full_library=True)
    text = lua.execute(
        """do local f = io.open(..., 'w') f:write('text') end
        collectgarbage() return io.open(...):read('a')""",
        str(tmp_path / "out"),
    )
    assert text == "text"


def test_a_finalizer_that_adds_newindex_spoils_no_constructor():
    assert LuaRuntime().execute("""
        local class, stores = {}, 0
        class.__index = class
        setmetatable({}, {__gc = function()
          class.__newindex = function() stores = stores + 1 end
        end})
        local made
        repeat made = setmetatable({x = 1}, class) until class.__newindex
        return stores, rawget(made, 'x')""") == (0, 1)


def test_next_in_a_finalizer_sees_each_entry():
    assert LuaRuntime().execute("""
        local weak, keys, n = setmetatable({}, {__mode = 'k'}), {}, 0
        for i = 1, 50 do keys[i] = {} weak[keys[i]], weak[{}] = i, 0 end
        setmetatable({}, {__gc = function()
          for _, i in next, weak do n = n + i end
        end})
        collectgarbage()
        return n""") == sum(range(51))


class Interruption(BaseException):
    pass


def test_a_collection_may_be_interrupted_at_any_line():
    lua = LuaRuntime()
    fill, collect, is_whole = lua.execute("""
        local weak, keys = setmetatable({}, {__mode = 'k'}), {}
        for i = 1, 3 do keys[i] = {} weak[keys[i]] = {i} end
        return function() weak[{}] = {0} next(weak) end,
          function() collectgarbage() end,
          function()
            local sum = 0
            for _, value in next, weak do sum = sum + value[1] end
            return sum == 6 and #keys == 3
          end""")
    collect()

    def trace(frame, event, _):
        nonlocal left
        left -= event == "line"
        if left < 0:
            raise Interruption
        # Marking only reads, and takes nearly all the lines.
        names = {each.f_code.co_name for each in frames_from(frame)[:6]}
        return trace if "remove_dead" in names else None

    tracer = sys.gettrace()
    for lines in range(1000):
        fill()
        left = lines
        sys.settrace(trace)
        try:
            collect()
        except Interruption:
            pass
        else:
            break
        finally:
            sys.settrace(tracer)
        assert is_whole()
        collect()
    assert 50 < lines < 999


def test_a_collection_at_the_recursion_limit_loses_nothing():
    assert LuaRuntime().execute("""
        local weak, key = setmetatable({}, {__mode = 'k'}), {}
        weak[key] = {'kept'}
        local function fall(depth)
          if depth > 0 then return (fall(depth - 1)) end
          weak[{}] = 1
          return (collectgarbage())
        end
        local depth = 500
        while pcall(fall, depth) do depth = depth + 25 end
        for extra = -25, 25 do pcall(fall, depth + extra) end
        collectgarbage()
        return weak[key][1], next(weak, key)""") == ("kept", None)


@pytest.mark.parametrize("mode", ["r", "w", "r+"])
def test_a_dropped_file_gives_back_its_descriptor(mode, tmp_path):
    (path := tmp_path / "file").touch()
    drop = LuaRuntime(full_library=True).compile("io.open(...)")
    lowest = []
    for _ in range(2):
        drop(str(path), mode)
        with path.open() as file:
            lowest.append(file.fileno())
    assert lowest[0] == lowest[1]


def test_a_thorough_search_holds_none_of_the_hosts_other_objects(monkeypatch):
    """If it did, the searches of several threads would keep each other's garbage."""
    other = [[]]
    counts = []
    take = TrialDeletion.add_hidden_holders

    def spy(trial, objects):
        counts.append(sys.getrefcount(other))
        take(trial, objects)

    monkeypatch.setattr(TrialDeletion, "add_hidden_holders", spy)
    lua = LuaRuntime()
    lua.execute(TOOLS)
    lua.execute(ENTITIES % WAITS[0])
    assert counts and max(counts) <= sys.getrefcount(other)
