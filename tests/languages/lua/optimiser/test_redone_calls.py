"""A call that an attempt gave up on is redone in a handler, which must not show."""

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


def test_a_fault_of_pythons_inside_a_call_does_not_repeat_it():
    calls = []

    def edited_by_hand(*_):
        calls.append(1)
        raise TypeError("a bug")

    lua = LuaRuntime()
    lua.globals()._value["edited"] = edited_by_hand
    with pytest.raises(TypeError, match="a bug"):
        lua.execute("local function run(t) edited(t.x) end run({})")

    assert calls == [1]
