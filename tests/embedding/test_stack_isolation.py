"""A runtime that another's callback calls (a guest) sees nothing of its caller."""

import contextvars

import pytest
from command_line import output_of, python, write

from intopy.host.generating import generate
from intopy.lua import LuaError, LuaLimitError, LuaRuntime

# It tells all that a script can learn of its callers.
PEEK = """
local seen = {debug.traceback()}
local function note(...)
  for i = 1, select("#", ...) do seen[#seen + 1] = tostring((select(i, ...))) end
end
local function look()
  for level = 1, 12 do
    local info = debug.getinfo(level, "Slnt") or {}
    note(info.source, info.currentline, info.name, info.istailcall)
    note(pcall(error, "at", level))
  end
end
look()
note(select(2, coroutine.running()), coroutine.isyieldable(), pcall(coroutine.yield))
local main = coroutine.running()
note(coroutine.status(main))
note(coroutine.wrap(function() return debug.traceback(main) end)())
local depth = 0
local function deepen() depth = depth + 1 pcall(deepen) end
deepen()
note(depth)
pcall(function()
  local _ <close> = setmetatable({}, {__close = look})
  error("closing")
end)
return table.concat(seen, " ")
"""
# Each calls `plugin` in some position, and returns what that gave.
CALLERS = {
    "function": "local function private() return (plugin()) end return (private())",
    "tail call": "return plugin()",
    "xpcall": "return select(2, xpcall(plugin, function() return 'private' end))",
    "coroutine": "return coroutine.wrap(function() return (plugin()) end)()",
    "handler": "return select(2, xpcall(error, plugin))",
    "metamethod": "return setmetatable({}, {__index = plugin}).private",
    "gsub": "return (('x'):gsub('x', plugin))",
    "protected calls": """
        local function nest(n)
          if n == 0 then return (plugin()) end
          return select(2, pcall(nest, n - 1))
        end
        return nest(20)""",
    "overflow": """
        local function sink() return 1 + sink() end
        return select(2, xpcall(sink, plugin))""",
}
callers = pytest.mark.parametrize("caller", CALLERS.values(), ids=CALLERS)


def called_by(caller, plugin, **options):
    outer = LuaRuntime(**options)
    outer.globals().plugin = lambda *_: plugin()
    return outer.execute(caller, name="=private")


@callers
@pytest.mark.parametrize("options", [{}, {"max_steps": 10**6}], ids=["free", "limited"])
def test_a_guest_sees_nothing_of_its_caller(caller, options):
    peek = LuaRuntime(**options).compile(PEEK)

    assert called_by(caller, peek) == peek()


@callers
def test_a_guest_that_is_current_in_another_context_sees_nothing(caller):
    guest, context = LuaRuntime(), contextvars.Context()
    peek = guest.compile(PEEK)
    # A runtime in steady use stays current.
    for _ in range(40):
        context.run(guest.execute, "")

    assert called_by(caller, lambda: context.run(peek)) == peek()


@callers
def test_a_runtime_sees_nothing_of_a_guest_that_calls_it_again(caller):
    lua = LuaRuntime()
    peek = lua.compile(PEEK)
    again = lua.compile("return coroutine.wrap(...)()")

    assert again(lambda: called_by(caller, peek)) == peek()


def test_a_waiting_coroutine_shows_no_frame_of_a_guest():
    lua = LuaRuntime()
    trace = lua.compile("return debug.traceback(waiting)")
    start = lua.compile(
        "waiting = coroutine.create(...) return coroutine.resume(waiting)"
    )

    is_done, seen = start(lambda: called_by(CALLERS["coroutine"], trace))

    assert is_done and "private" not in seen


def test_a_runtime_sees_its_own_frames_beyond_a_callback():
    lua = LuaRuntime()
    trace = lua.compile("return (debug.traceback())", name="=inner")
    seen = lua.execute("return ((...)())", lambda: trace(), name="=outer")

    assert [line.split(":")[0].strip() for line in seen.splitlines()[1:]] == [
        "inner",
        "[C]",
        "outer",
    ]


@callers
@pytest.mark.parametrize(
    "source",
    [
        "error('mine', 2)",
        "error('mine', 4)",
        "local function sink() return 1 + sink() end sink()",
        "local _ <close> = setmetatable({}, {__close = function() "
        "error(debug.traceback(), 0) end}) error('first')",
    ],
)
def test_an_error_of_a_guest_is_its_own(caller, source):
    fail = LuaRuntime().compile(source)

    def report():
        with pytest.raises(LuaError) as caught:
            fail()
        return f"{caught.value} {caught.value.traceback}"

    assert called_by(caller, report) == report()


@callers
def test_a_library_error_of_a_guest_names_no_caller(caller):
    rep = LuaRuntime().eval("string.rep")

    def report():
        with pytest.raises(LuaError) as caught:
            rep()
        return str(caught.value)

    assert called_by(caller, report) == report()


def test_a_limit_stops_only_its_own_runtime():
    spin = LuaRuntime(max_steps=1000).compile("while true do end")
    count = LuaRuntime().compile("local n = 0 for i = 1, 9999 do n = i end return n")

    assert called_by("return (pcall(plugin)), 1", spin, max_steps=1000) == (False, 1)
    assert called_by("return plugin()", count, max_steps=1000) == 9999


def test_a_guest_cannot_swallow_the_stop_of_its_caller():
    lua = LuaRuntime(max_steps=1000)
    spin = lua.compile("while true do end")

    with pytest.raises(LuaLimitError):
        lua.execute("(...)()", lambda: called_by("pcall(plugin)", spin))


def test_a_table_that_a_guest_raises_stays_opaque():
    fail = LuaRuntime().compile("error({private = 1})")

    kind = called_by("return type(select(2, pcall(plugin)))", fail)

    assert kind == "userdata"


def test_a_guest_called_during_conversion_leaves_the_state_as_it_was():
    lua, guest = LuaRuntime(), LuaRuntime()
    lua.execute("function string.mine() return true end")
    check, idle = lua.compile("return (''):mine()"), guest.compile("")

    class Lazy(dict):
        def items(self):
            idle()
            return ()

    assert all(check(Lazy()) for _ in range(100))


def test_a_context_copied_in_a_coroutine_keeps_nothing_of_it():
    lua, contexts = LuaRuntime(), []
    peek, fail = lua.compile(PEEK), lua.compile("error('mine', 0)")
    lua.execute(
        """local copy = ...
        local function handle() return 'handled' end
        coroutine.wrap(function() xpcall(copy, handle) coroutine.yield() end)()
        xpcall(copy, handle)""",
        lambda: contexts.append(contextvars.copy_context()),
    )

    for context in contexts:
        assert context.run(peek) == peek()
        with pytest.raises(LuaError, match="mine"):
            context.run(fail)


@pytest.mark.parametrize("is_optimised", [False, True])
def test_an_imported_module_sees_nothing_of_a_runtime(is_optimised, workspace):
    text = f"return {{seen = (function() {PEEK} end)()}}".encode()
    names = [f"peek_{number}" for number in range(len(CALLERS))]
    module = generate("peek.lua", text, "lua", "library", is_optimised)
    write({f"{name}.py": module for name in ("alone", *names)})
    code = f"""if True:
        import alone, importlib, intopy.lua
        for name, caller in zip({names}, {list(CALLERS.values())}):
            lua = intopy.lua.LuaRuntime()
            for load in importlib.import_module, lambda _: importlib.reload(alone):
                lua.globals().plugin = lambda *_: load(name).seen
                print(lua.execute(caller, name="=private") == alone.seen)
            print(lua.execute(
                "return coroutine.wrap(function() plugin() coroutine.yield(true) end)()"
            ))"""

    assert output_of(python("-c", code)).split() == ["True"] * 3 * len(CALLERS)
