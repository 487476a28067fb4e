"""Compares calls with real Lua's, in a state that has the whole library."""

from library_oracle import LUA, assert_same, real_call, running

from intopy.runtime.lua import LuaError, boolean, spread
from intopy.runtime.lua.core.state import State
from intopy.runtime.lua.startup.opening import open_state

STATE = open_state(State())


def ours(name, *arguments):
    """Whether it succeeded, then its results or its error."""
    library, _, key = name.rpartition(".")
    function = STATE.globals[library or "_G"][key]
    return call_here(function, *arguments)


def call_here(function, *arguments):
    values = [boolean(each) if isinstance(each, bool) else each for each in arguments]
    with running(STATE):
        try:
            results = function(*values)
        except LuaError as error:
            return [False, error.value]
    assert not isinstance(results, tuple) or len(results) != 1
    return [True, *spread(results)]


def real(name, *arguments):
    return real_call(LUA.eval(name), *arguments)


def agree(name, *arguments):
    assert_same(results := ours(name, *arguments), real(name, *arguments))
    return results
