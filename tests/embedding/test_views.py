"""Python's operations on Lua's tables, userdata and coroutines."""

import asyncio
import operator
import types
from collections.abc import Generator

import pytest
from lupa import lua54

from intopy.lua import LuaError, LuaRuntime

OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "^": operator.pow,
    "&": operator.and_,
    "|": operator.or_,
    "~": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "~=": operator.ne,
}
NUMBERS = """
    local V = {}
    local function n(v) return type(v) == "table" and v.n or tonumber(v) end
    local names = "add sub mul div idiv mod pow band bor bxor shl shr unm bnot"
    for name in names:gmatch("%w+") do
      V["__" .. name] = function(a, b) return name .. " é " .. n(a) .. n(b), "extra" end
    end
    function V.__lt(a, b) return n(a) < n(b) and 0 end
    function V.__le(a, b) return n(a) <= n(b) or nil end
    function V.__eq(a, b) return n(a) == n(b) and "" end
    function new(n) return setmetatable({n = n}, V) end"""


@pytest.fixture
def lua():
    return LuaRuntime()


@pytest.mark.parametrize("symbol", OPERATORS)
def test_operators_give_what_lua_gives(lua, symbol):
    reference = lua54.LuaRuntime()
    lua.execute(NUMBERS), reference.execute(NUMBERS)
    for left in "new(1)", "new(2)", "2", "1.5":
        for right in "new(2)", "2", "'2'", "{n = 2}":
            if "new" in left + right:
                expected = reference.eval(f"{left} {symbol} {right}")
                found = OPERATORS[symbol](lua.eval(left), lua.eval(right))
                assert repr(found) == repr(expected), (left, right)


def test_unary_operators_and_missing_metamethods(lua):
    lua.execute(NUMBERS)
    one, plain = lua.eval("new(1), {}")
    assert (-one, ~one) == ("unm é 11", "bnot é 11")
    assert lua.eval("setmetatable({}, {__add = function() end})") + 1 is None
    for use in (
        lambda: plain + 1,
        lambda: "a" * plain,
        lambda: plain < plain,
        lambda: -plain,
    ):
        with pytest.raises(TypeError):
            use()
    with pytest.raises(LuaError, match="attempt to concatenate"):
        one + None
    assert plain == plain != lua.table() and one != LuaRuntime().table(n=1)


def test_equal_views_hash_alike(lua):
    lua.execute(NUMBERS)
    new = lua.globals().new
    assert len({new(1), new(1), new(2), lua.table(), lua.table()}) == 4
    assert {new(1): "found"}[new(1)] == "found"
    keyed = lua.eval("{[new(1)] = 1, [new(1)] = 2}")
    assert sorted(lua.table_from(keyed).values()) == [1, 2]
    with pytest.raises(ValueError, match="can't hold both"):
        keyed.to_python()


def test_a_view_prints_as_in_lua(lua):
    shown, named = lua.eval(
        "setmetatable({}, {__tostring = function() return 'é' end}),"
        " setmetatable({}, {__name = 'Point'})"
    )
    assert (str(shown), repr([shown]), f"{shown:>2}") == ("é", "[é]", " é")
    assert str(named) == lua.eval("tostring")(named)
    assert repr(named).startswith("<Lua Point at 0x")


def test_a_view_walks_as_pairs_does(lua):
    hide = lua.eval(
        "function(real) return setmetatable({own = 1},"
        " {__pairs = function() return next, real end}) end"
    )
    view = hide({"a": hide([5, False]), "b": 2})
    assert list(view) == list(view.keys()) == ["a", "b"] and len(view.items()) == 2
    assert (
        ("b", 2) in view.items()
        and 2 in view.values()
        and ("own", 1) not in view.items()
    )
    assert view.to_python() == {"a": [5, False], "b": 2}
    assert lua.table_from(view).b == 2


def test_pairs_runs_once_and_no_further_than_needed(lua):
    counter = lua.eval(
        "function(last) local n = 0 return setmetatable({}, {__pairs = function()"
        " return function() n = n + 1 if n <= last then return n, -n end end end}) end"
    )
    assert list(counter(2).items()) == [(1, -1), (2, -2)]
    assert next(iter(counter(float("inf")).values())) == -1
    with pytest.raises(LuaError, match="attempt to compare"):
        list(counter(None))


def test_a_view_hides_no_private_field(lua):
    table = lua.eval("{_value = 1, _bridge = 2}")
    table._value += 2
    assert (table._value, table._bridge) == (3, 2)


def test_only_what_has_fields_has_attributes():
    lua = LuaRuntime(full_library=True)
    steps, file, bare = lua.eval(
        "coroutine.create(print), io.stdout, debug.upvalueid(load('return x'), 1)"
    )
    assert not hasattr(steps, "anything") and not hasattr(bare, "anything")
    assert hasattr(file, "write") and isinstance(steps, Generator)
    with pytest.raises(AttributeError):
        steps.anything = 1


GUARDED = """function()
    local _ <close> = setmetatable({}, {__close = function() closed = true end})
    while true do pcall(coroutine.yield) end
end"""


@pytest.mark.parametrize(
    "thrown", [(KeyError,), (KeyError("k"),), (KeyError, "k", None)]
)
def test_throw_closes_a_coroutine(lua, thrown):
    fresh, started = lua.eval(GUARDED).coroutine(), lua.eval(GUARDED).coroutine()
    next(started)
    for steps in fresh, started, started:
        with pytest.raises(KeyError):
            steps.throw(*thrown)
        assert not steps and list(steps) == []
    assert lua.globals().closed


def test_a_task_can_be_cancelled(lua):
    @types.coroutine
    def steps():
        yield from lua.eval(GUARDED).coroutine()

    async def job():
        await steps()

    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(job(), 0.05))
    assert lua.globals().closed


def test_an_error_is_raised_once(lua):
    failing = lua.eval("error").coroutine("first")
    with pytest.raises(TypeError, match="unstarted"):
        failing.send("lost")
    with pytest.raises(LuaError, match="first"):
        next(failing)
    failing.close()
    steps = lua.eval(GUARDED.replace("closed = true", "error('second')")).coroutine()
    next(steps)
    with pytest.raises(LuaError, match="second"):
        steps.close()
