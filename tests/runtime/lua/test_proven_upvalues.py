"""`debug.setupvalue` can't silently undo what another chunk's code relies on."""

from intopy.lua import LuaRuntime

DOUBLER = "local n = 2 return function() return n + n end"


def set_and_call(value):
    lua = LuaRuntime(full_library=True)
    change = lua.eval("function(f, v) return pcall(debug.setupvalue, f, 1, v) end")
    doubled = lua.execute(DOUBLER)
    return change(doubled, value), doubled()


def test_a_value_of_the_proven_type_is_stored():
    assert set_and_call(5) == ((True, "n"), 10)


def test_a_value_of_another_type_is_refused():
    (succeeded, message), doubled = set_and_call("5")
    assert not succeeded and "cannot change upvalue 'n'" in message
    assert doubled == 4
