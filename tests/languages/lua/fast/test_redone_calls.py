"""A call that a speculation gave up on is redone in a handler, which must not show."""

import sys

import pytest

from intopy.lua import LuaRuntime

COMPUTED = "local object = setmetatable({}, {__index = function() return 1 end})"


def test_a_callbacks_exception_has_only_its_own_context():
    def fail(_):
        try:
            {}["key"]
        except KeyError:
            raise ValueError("mine")  # noqa: B904

    script = f"{COMPUTED} local function run(f) f(object.x) end run(...)"
    with pytest.raises(ValueError, match="mine") as raised:
        LuaRuntime().execute(script, fail)

    assert type(raised.value.__context__) is KeyError
    assert raised.value.__context__.__context__ is None


@pytest.mark.parametrize(
    ("value", "event", "body"),
    [
        ("{}", "index", "local r = t.x.y"),
        ("{}", "index", "local r = t[1][2]"),
        ("{}", "shl", "t.y = t << 1"),
        ("true", "index", "local r = t.x"),
        ("1", "index", "t:method()"),
        ("true", "lt", "if t < 1 then return end"),
        ("print", "le", "return t <= 1"),
    ],
)
def test_recursion_through_handlers_builds_no_chain_of_exceptions(value, event, body):
    """Each `raise` walks that chain, so a runaway recursion would take for ever."""
    lua = LuaRuntime(full_library=True)
    lua.globals().chain_length = lambda: len(list(contexts(sys.exception())))
    script = f"""
        local depth = 0
        local function handler(t)
          depth = depth + 1
          if depth == 20 then error({{length = chain_length()}}) end
          {body}
        end
        local object = debug.setmetatable({value}, {{__{event} = handler}})
        return select(2, pcall(handler, object)).length
    """
    assert lua.execute(script) == 1


def contexts(error):
    while error is not None:
        yield error
        error = error.__context__


def test_a_fault_of_pythons_inside_a_call_does_not_repeat_it():
    calls = []

    def edited_by_hand(*_):
        calls.append(1)
        raise TypeError("a bug")

    lua = LuaRuntime()
    lua.globals().__value__["edited"] = edited_by_hand
    with pytest.raises(TypeError, match="a bug"):
        lua.execute("local function run(t) edited(t.x) end run({})")

    assert calls == [1]


@pytest.mark.parametrize(
    "body",
    [
        "if a.v < b.v then return 1 end",
        "local r = a.v < b.v return r",
        "local r = a.v < b.v and 1 or -1 return r",
    ],
)
def test_a_last_comparison_is_not_redone(body):
    lua, handled = LuaRuntime(), []
    lua.globals().note = lambda: handled.append(sys.exception())
    lua.execute(f"""
        local metatable = {{__lt = function() note() return true end}}
        function compare(a, b) {body} end
        compare({{v = setmetatable({{}}, metatable)}}, {{v = 1}})
    """)
    assert handled == [None]
