"""Nothing that one runtime does changes another's results or work, or outlives it."""

import contextvars
import gc
import sys
import threading
import tracemalloc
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
    # It needs a fresh process, since another test may have changed a class already.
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
    lua.execute("parent = {} plain, child = {}, setmetatable({}, {__index = parent})")
    lua.execute("proxy = setmetatable({}, {__index = function(_, key) return key end})")
    for number in range(210):
        name = f"name{number}"
        found = lua.execute(
            f"parent.{name} = 1 return plain.{name}, child.{name}, proxy.{name}"
        )
        assert found == (None, 1, name)


@pytest.mark.parametrize(
    "use",
    [
        "string.format(long .. '%d', 1)",
        "pcall(string.format, '%' .. ('0'):rep(#long) .. 'd', 1)",
        "string.pack((' '):rep(#long) .. 'b', 1)",
        "string.match('a', long .. '$')",
        "string.match('a', '%a' .. long)",
        "string.gsub('a', '(%a)', long .. '%1')",
        "string.gsub('a', '()', long .. '%1')",
    ],
)
def test_a_dropped_runtime_leaves_no_long_text(use):
    def run(size):
        LuaRuntime().execute(f"local long = ('x'):rep(...) {use} {use}", size)
        gc.collect()

    run(300)
    tracemalloc.start()
    try:
        run(100_000)
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert kept < 75_000


def test_another_runtime_does_not_specialise_a_callback():
    def forward(*_):
        return 1

    repeat = "local f, value = ... for i = 1, 100 do f(value) end"
    first, second = LuaRuntime(), LuaRuntime()
    first.execute(repeat, forward, 1)
    before = calls_in(lambda: first.execute(repeat, forward, 1))
    for value in 1.5, "a", True, None, {}:
        second.execute(repeat, forward, value)

    assert calls_in(lambda: first.execute(repeat, forward, 1)) == before
    assert "widen" in calls_in(lambda: LuaRuntime().execute(repeat, forward, 1))


def test_a_command_flushes_only_the_files_of_its_runtime(tmp_path):
    path = tmp_path / "notes"
    writer, other = LuaRuntime(full_library=True), LuaRuntime(full_library=True)
    writer.execute("file = io.open(..., 'w') file:write('text')", str(path))

    other.execute("os.execute('exit 0')")
    assert path.read_text() == ""
    writer.execute("os.execute('exit 0')")
    assert path.read_text() == "text"


def test_threads_with_copies_of_one_context_count_their_calls_apart():
    nest = """
        local bottom = ...
        local function nest(n)
          if n == 0 then return bottom() end
          return select(2, assert(pcall(nest, n - 1)))
        end
        return nest(120)"""
    LuaRuntime().execute("pcall(type, 1)")
    context, results = contextvars.copy_context(), []

    def work():
        results.append(LuaRuntime().execute(nest, lambda: 1))

    def wait_for_a_thread():
        thread = threading.Thread(target=context.run, args=[work])
        thread.start()
        thread.join()

    LuaRuntime().execute(nest, wait_for_a_thread)

    assert results == [1]


def test_coroutines_that_nest_across_runtimes_leave_others_their_depth():
    room = LuaRuntime().compile("""
        local depth = 0
        local function sink() depth = depth + 1 return 1 + sink() end
        coroutine.wrap(pcall)(sink)
        return depth""")
    # It keeps every idle greenlet busy, and leaves a new one for the next coroutine.
    inner = LuaRuntime().compile("""
        for i = 1, 20 do
          local held = coroutine.wrap(coroutine.yield)
          _G[held] = held(true)
        end
        coroutine.wrap(type)(1)""")
    outer = LuaRuntime().compile("""
        local held = coroutine.wrap(function(f) f() coroutine.yield(true) end)
        _G[held] = held(...)""")
    before = room()
    for _ in range(60):
        outer(lambda: inner())

    assert room() > before - 200
