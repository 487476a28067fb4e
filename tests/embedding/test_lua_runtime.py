import contextvars
import functools
import pickle
import signal
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum

import pytest
from lupa import lua54

import intopy.lua
from intopy.lua import LuaError, LuaRuntime, LuaSyntaxError, to_python


@pytest.fixture(params=["switching", "settled", "limited"])
def lua(request):
    """Calls take a quicker path once a runtime has been used for a while."""
    runtime = LuaRuntime(max_steps=10**7 if request.param == "limited" else None)
    for _ in range(40 if request.param == "settled" else 0):
        runtime.execute("")
    return runtime


def allow_public(owner, name, is_setting):
    if name.startswith("_"):
        raise AttributeError(name)
    return name


class Counter:
    total = 0

    def add(self, amount):
        self.total += amount
        return self.total


USES = [
    lambda lua: lua.eval("1, 2.5, 'é', true, nil"),
    lambda lua: lua.execute("return"),
    lambda lua: lua.execute("return select('#', ...)", None, None),
    lambda lua: lua.compile("return ... * 2")(4),
    lambda lua: lua.eval("function(f) return f() end")(lambda: (1, 2)),
    lambda lua: dict(lua.table(1, 2, a=3)),
    lambda lua: sorted(lua.table_from([7], iter([8]), {5: 9}).items()),
    lambda lua: lua.table_from({"a": [1, {"b": 2}]}, recursive=True).a[2].b,
    lambda lua: lua.eval("(...).a[0]", lua.table_from({"a": [5]})),
    lambda lua: lua.table_from({"a": [5]}).a,
    lambda lua: (len(t := lua.eval("{1, 2, x = 3}")), list(t), t.y, bool(lua.table())),
    lambda lua: lua.eval("setmetatable({}, {__index = function(_, k) return k end})").a,
    lambda lua: str(
        lua.eval("setmetatable({}, {__tostring = function() return 'x' end})")
    ),
    lambda lua: list(
        lua.eval("function(a) coroutine.yield(a) return 2 end").coroutine(1)
    ),
    lambda lua: list(lua.eval("function() coroutine.yield() end").coroutine()),
    lambda lua: lua.require("math").pi,
    lambda lua: lua.execute(
        "local c = ... c:add(2) c.add(3) return c.total", Counter()
    ),
    lambda lua: lua.execute("local c = ... c.total = 4 return c:add(1)", Counter()),
    lambda lua: lua.execute(
        "local ok, e = pcall(...) return tostring(e)", lambda: 1 // 0
    ),
]


@pytest.mark.parametrize("use", USES)
def test_as_in_lupa(use):
    options = {"unpack_returned_tuples": True, "attribute_filter": allow_public}
    assert use(LuaRuntime(**options)) == use(lua54.LuaRuntime(**options))


@pytest.mark.parametrize("module", [intopy.lua, lua54])
def test_kinds_and_encodings_as_in_lupa(module):
    lua = module.LuaRuntime(encoding=None)
    values = lua.eval("{}, print, (coroutine.running()), 1, 'a'")
    assert [*map(module.lua_type, values)] == [
        "table",
        "function",
        "thread",
        None,
        None,
    ]
    assert lua.eval(b"... .. '\\xff'", b"\x80") == b"\x80\xff"
    assert module.LuaRuntime(encoding="cp1252").eval("(...):byte()", "€") == 128


@pytest.mark.parametrize(
    "value",
    [None, True, False, 0, -1, 2**63 - 1, 0.5, "", "é€", "\udcff", object(), len],
)
@pytest.mark.parametrize("parameters", ["a", "a, b, c", "a, ..."])
def test_values_come_back_unchanged(lua, value, parameters):
    result = lua.eval(f"function({parameters}) return a end")(value)
    assert result == value and type(result) is type(value)
    through = lua.eval("function(f, v) return f(v) end")(lambda same: same, value)
    assert through == value and type(through) is type(value)


def test_lua_sees_only_its_own_kinds(lua):
    kind = lua.eval(
        "function(v) return type(v) == 'number' and math.type(v) or type(v) end"
    )
    values = [True, IntEnum("E", "a").a, b"", (), range(2), {}, print, {1}, 1.0]
    assert " ".join(map(kind, values)) == (
        "boolean integer string table table table function userdata float"
    )
    assert lua.eval("... == 1", True) is False


@pytest.mark.parametrize(
    ("value", "error"),
    [(2**63, OverflowError), ({None: 1}, ValueError), ("\ud800", UnicodeError)],
)
def test_what_lua_cannot_hold_is_refused(lua, value, error):
    with pytest.raises(error):
        lua.eval("function(v) end")(value)


def test_copies_keep_sharing_cycles_and_depth(lua):
    shared = {"n": 1}
    shared["self"] = shared
    assert lua.eval("function(a, b) return a == b and a.self == a end")(shared, shared)
    copy = to_python(lua.eval("...", [shared, shared]))
    assert copy[0] is copy[1] is copy[0]["self"]
    deep = functools.reduce(lambda inner, _: [inner], range(5000), [1])
    assert isinstance(lua.eval("...", deep).to_python(), list)
    with pytest.raises(ValueError, match="both 1 and True"):
        lua.eval("{1, [true] = 2}").to_python()


def test_a_table_is_a_live_mapping(lua):
    table = lua.eval(
        "{10, name = 'é', ['é'] = false, m = function(t, n) return t[n] end}"
    )
    assert (table.name, table["é"], table.get("no", 3), "no" in table) == (
        "é",
        False,
        3,
        False,
    )
    assert table.call_method("m", 1) == 10
    table.name = [1]
    del table["m"]
    assert len(table.items()) == 3
    assert pickle.loads(pickle.dumps(table)) == {1: 10, "name": [1], "é": False}


def test_functions_keep_their_identity(lua):
    counter, same = Counter(), lua.eval("rawequal")
    assert same(counter.add, counter.add)
    lua.execute("function f() return 1 end")
    function = lua.globals().f
    assert function is lua.globals().f and lua.eval("... == f", function)
    assert lua.eval("(...)()", functools.wraps(function)(lambda: 2)) == 2


def test_an_error_shows_lua_lines(lua):
    with pytest.raises(LuaError, match="^game.lua:2: é$") as caught:
        lua.execute("local function f()\nerror('é') end\nf()", name="@game.lua")
    assert caught.value.traceback.splitlines()[1:] == [
        "\tgame.lua:2: in function <game.lua:1>",
        "\tgame.lua:3: in main chunk",
    ]
    assert 'game.lua>", line 2' in "".join(traceback.format_exception(caught.value))
    assert pickle.loads(pickle.dumps(caught.value)).value == "game.lua:2: é"
    with pytest.raises(LuaSyntaxError, match="unexpected symbol near <eof>"):
        lua.execute("x =")


@pytest.mark.parametrize(
    "kind", [TypeError, AttributeError, ZeroDivisionError, StopIteration]
)
@pytest.mark.parametrize(
    "use",
    [
        "f()",
        "error(select(2, pcall(f)))",
        "coroutine.wrap(f)()",
        "for _ in f do end",
        "for i = 1, 2 do local _ = setmetatable({}, {__lt = f}) < i end",
        "for i = 1, 2 do local _ = setmetatable({}, {__index = f}).x + i end",
    ],
)
def test_a_python_exception_comes_out_as_itself(lua, kind, use):
    raised = []

    def fail(*_):
        raised.append(kind())
        raise raised[-1]

    with pytest.raises(kind) as caught:
        lua.execute(f"local f = ... {use}", fail)
    assert raised == [caught.value]


def test_a_callback_is_a_barrier(lua):
    lua.globals().through = lambda function: function()
    _, message = lua.eval(
        "coroutine.resume(coroutine.create(through), coroutine.yield)"
    )
    assert message == "attempt to yield across a C-call boundary"
    assert lua.execute("""
        local raised, handled = {}, 0
        local _, got = xpcall(through, function(e) handled = handled + 1 return e end,
                              function() error(raised) end)
        return got == raised, handled""") == (True, 1)
    with pytest.raises(LuaError, match="stack overflow"):
        lua.execute("local function f() through(f) end f()")


def test_a_coroutine_is_an_iterator(lua):
    body = "function() local _ <close> = guard error(coroutine.yield(1), 0) end"
    lua.execute("guard = setmetatable({}, {__close = function() closed = true end})")
    failing, closed = lua.eval(body).coroutine(), lua.eval(body).coroutine()
    assert next(failing) == next(closed) == 1
    with pytest.raises(LuaError, match="^sent$"):
        failing.send("sent")
    closed.close()
    assert lua.globals().closed and list(failing) == list(closed) == []


def test_deep_recursion_leaves_the_limit_alone(lua):
    limit = sys.getrecursionlimit()
    depth = lua.execute(
        "local function f(n) return n > 0 and 1 + f(n - 1) or 0 end return f"
    )
    with pytest.raises(LuaError, match=":1: stack overflow"):
        depth(50_000)
    assert intopy.lua.with_full_depth(depth, 50_000) == 50_000
    assert sys.getrecursionlimit() == limit


def test_full_depth_is_an_option():
    limit, lua = sys.getrecursionlimit(), LuaRuntime(full_depth=True)
    lua.execute("function f(n) return n > 0 and 1 + f(n - 1) or 0 end")
    steps = lua.eval("function() for i = 1, 3 do coroutine.yield(f(i * 9000)) end end")
    assert list(steps.coroutine()) == [9000, 18000, 27000]
    assert lua.eval("(...)()", lambda: lua.globals().f(9000)) == 9000
    with pytest.raises(LuaError, match="stack overflow"):
        lua.eval("f(math.huge)")
    assert sys.getrecursionlimit() == limit


def test_an_interrupt_ends_a_deep_call():
    limit, lua = sys.getrecursionlimit(), LuaRuntime(full_depth=True)

    def interrupt():
        time.sleep(0.05)
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        lua.execute("(...)() while true do end", interrupt)
    assert sys.getrecursionlimit() == limit and lua.eval("1") == 1


@pytest.mark.parametrize("count", [0, 1, 2, 3, 8, 9])
def test_every_number_of_parameters(lua, count):
    names = ", ".join(f"p{place}" for place in range(count))
    echo = lua.eval(f"function({names}) return 'ok', 'é'{names and ', '}{names} end")
    values = [1, -2.5, "é", True, None, 2**40, lua.table(), "a", False, 0]
    for given in range(len(values) + 1):
        padded = [*values[:given], *[None] * count][:count]
        assert repr(echo(*values[:given])) == repr(("ok", "é", *padded))


@pytest.mark.parametrize("encoding", [None, "utf-8"])
@pytest.mark.parametrize("pair", ["1, 'a'", "'a', 1.5", "'a', 'é'", "nil, true"])
def test_pairs_as_in_lupa(encoding, pair):
    def outcomes(lua):
        give = lua.eval(f"function() return {pair} end".encode())
        feed = lua.eval(f"function(f) f({pair}) f(1, 2, {pair}) end".encode())
        seen = [give() for _ in range(40)]
        feed(lambda *values: seen.append(values))
        return repr(seen)

    assert outcomes(LuaRuntime(encoding)) == outcomes(lua54.LuaRuntime(encoding))


def test_exit_is_system_exit():
    with pytest.raises(SystemExit) as caught:
        LuaRuntime(full_library=True).execute("pcall(os.exit, 3)")
    assert caught.value.code == 3


def test_runtimes_share_nothing(lua):
    other = LuaRuntime()
    other.execute("x = 1 string.upper = string.lower getmetatable('').__mod = rawlen")
    lua.globals().other = other.eval("function() return ('aB'):upper() end")
    for _ in range(70):
        assert lua.eval("other() .. ('aB'):upper(), x") == ("abAB", None)
    assert lua.eval("pcall(function() return 'a' % 1 end)")[0] is False
    with pytest.raises(LuaError, match="different Lua runtimes"):
        lua.eval("...", other.table())


def test_library_functions_belong_to_their_runtime():
    for lua in [LuaRuntime(full_library=True) for _ in range(2)]:
        is_known = lua.eval("function(t, name, f) return t[name] == f end")
        for library in [*lua.globals().package.loaded.values()]:
            for name, value in library.items():
                assert is_known(library, name, value), name


def test_threads_each_use_a_runtime():
    def draw(seed):
        step = LuaRuntime().execute(
            "math.randomseed(...) return coroutine.wrap(function()"
            " while true do coroutine.yield(math.random(1000)) end end)",
            seed,
        )
        return [step() for _ in range(3000)]

    with ThreadPoolExecutor(4) as pool:
        drawn = list(pool.map(draw, range(4)))
    assert drawn == [contextvars.Context().run(draw, seed) for seed in range(4)]
