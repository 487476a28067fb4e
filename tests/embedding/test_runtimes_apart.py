"""Nothing that one runtime does changes another's results or work, or outlives it."""

import gc
import sys
import weakref

import pytest

from intopy.lua import LuaRuntime

WORK = """
local Point = {}
Point.__index = Point
function Point:sum() return self.x + (self.absent or 0) end
local function down(n)
  if n > 0 then return (function() return down(n - 1) end)() end
end
return function()
  local a, b, n = {}, {}, 0
  for i = 1, 200 do
    if a == b then n = n + 1 end
    n = n + setmetatable({x = i}, Point):sum() + #("text"):sub(2) + #("a"):upper()
  end
  down(50)
  return n
end
"""
NEIGHBOURS = {
    "__eq": """local m = {__eq = function() return true end}
        assert(setmetatable({}, m) == setmetatable({}, m))""",
    "__lt": """local m = {__lt = function() return true end}
        for i = 1, 300 do assert(setmetatable({}, m) < setmetatable({}, m)) end""",
    "string methods": "string.sub, string.upper = nil, print",
    "string metatable": "getmetatable('').__index = {}",
    "classes": """for i = 1, 300 do
          local class = {} class.__index = class setmetatable({x = i}, class)
        end""",
    "tail calls": "local function f() return f end for i = 1, 7 do f()() end",
    "field names": "return function(t) return "
    + " or ".join(f"t.name{number}" for number in range(100))
    + " end",
}


def calls_in(function):
    """The Python functions that run within it, in order."""
    calls = []

    def note(frame, event, _):
        if event == "call":
            calls.append(frame.f_code.co_name)

    gc.collect()
    gc.disable()
    sys.setprofile(note)
    try:
        function()
    finally:
        sys.setprofile(None)
        gc.enable()
    return calls


def classes_of(lua):
    return type(lua.table().__value__).__mro__


@pytest.fixture(autouse=True)
def few_objects_to_collect():
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.mark.parametrize("deed", NEIGHBOURS.values(), ids=NEIGHBOURS)
def test_a_neighbour_changes_no_work(deed):
    # In this process, another test may have done the deed already.
    LuaRuntime().execute(WORK)()
    alone = calls_in(LuaRuntime().execute(WORK))
    work = LuaRuntime().execute(WORK)
    LuaRuntime().execute(deed)

    assert calls_in(work) == alone
    assert {"equals", "compare", "index"}.isdisjoint(alone)


@pytest.mark.parametrize("deed", NEIGHBOURS.values(), ids=NEIGHBOURS)
def test_a_neighbour_changes_no_class(deed):
    classes = classes_of(LuaRuntime())
    before = [dict(vars(each)) for each in classes]
    LuaRuntime().execute(deed)

    assert [dict(vars(each)) for each in classes] == before


def test_runtimes_share_no_code_for_python_to_adapt():
    first, second = LuaRuntime(), LuaRuntime()
    for lua in first, second:
        lua.execute("function get(t) return t.x end")
    codes = [lua.globals().__value__["get"].__code__ for lua in (first, second)]

    assert codes[0] == codes[1] and codes[0] is not codes[1]


@pytest.mark.parametrize("deed", NEIGHBOURS.values(), ids=NEIGHBOURS)
def test_the_classes_of_a_dropped_runtime_are_freed(deed):
    lua = LuaRuntime()
    lua.execute(WORK)()
    lua.execute(deed)
    base = weakref.ref(lua._bridge.state.classes.base)
    del lua
    gc.collect()

    assert base() is None


def test_tables_from_python_belong_to_their_runtime_whichever_is_running():
    class Owner:
        items = [1]

    outer = LuaRuntime()
    inner = LuaRuntime(attribute_filter=lambda _, name, __: name)
    read = inner.eval("function(t) return t.unheard_of == nil and t.x end")

    def use_inner():
        tables = inner.table(x=1), inner.table_from({"x": 1}), {"x": 1}
        found = [read(each) for each in tables]
        assert inner.eval("getmetatable((...).items).unheard_of", Owner()) is None
        return found == [1, 1, 1]

    assert outer.execute("return (...)()", use_inner) is True


def test_field_names_of_many_chunks_are_all_readable():
    lua = LuaRuntime()
    lua.execute("parent = {} plain, heir = {}, setmetatable({}, {__index = parent})")
    lua.execute("proxy = setmetatable({}, {__index = function(_, key) return key end})")
    for number in range(210):
        name = f"name{number}"
        found = lua.execute(
            f"parent.{name} = 1 return plain.{name}, heir.{name}, proxy.{name}"
        )
        assert found == (None, 1, name)
