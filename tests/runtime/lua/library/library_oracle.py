"""Calls a library function here and in real Lua, and compares all that comes back."""

import os
from contextlib import contextmanager

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from lupa.lua54 import LuaRuntime

from intopy.runtime.lua.core.errors import LuaError
from intopy.runtime.lua.core.state import DEFAULT_STATE, State, active_state
from intopy.runtime.lua.core.values import Boolean, boolean
from intopy.runtime.lua.library.strings.metamethods import string_metatable
from intopy.runtime.lua.operations.calls import spread
from intopy.runtime.lua.startup.opening import members
from intopy.runtime.lua.stdlib import math, string, utf8
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.raw import raw_set

SCALE = float(os.environ.get("INTOPY_FUZZ_SCALE", "1"))
LIBRARIES = {"string": string, "utf8": utf8, "math": math}
LUA = LuaRuntime(encoding=None)
_PROTECTED = LUA.eval("function(...) return table.pack(pcall(...)) end")


def fuzz(examples):
    return settings(
        max_examples=max(1, int(examples * SCALE)),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def texts(*pieces, max_size=8):
    return st.lists(st.sampled_from(pieces), max_size=max_size).map("".join)


EDGES = [
    sign * (2**bits + step)
    for bits in (0, 7, 8, 15, 16, 31, 32, 53, 62)
    for step in (-1, 0, 1)
    for sign in (1, -1)
] + [2**63 - 1, -(2**63), 1 - 2**63]
integers = st.sampled_from(EDGES) | st.integers(-(2**63), 2**63 - 1)
floats = (
    st.floats()
    | st.integers(-400, 400).map(lambda number: number / 32)
    | st.sampled_from([-0.0, 2.0**63, -(2.0**63), 1e39, 5e-324, 999999.5, 1e15])
)
oddities = st.sampled_from([None, True, False, "", "x", "2", " 0x1 ", "-1.5", 2.0, 0.5])
positions = st.integers(-12, 12) | st.sampled_from([None, 2**63 - 1, -(2**63)])


def new_state():
    state = State()
    state.classes = DEFAULT_STATE.classes  # It shares the tables that tests make.
    loaded = new_table()
    for name, module in LIBRARIES.items():
        raw_set(loaded, name, library := new_table())
        for key, member in members(module).items():
            raw_set(library, key, member)
    state.registry = new_table(_LOADED=loaded)
    state.type_metatables["string"] = string_metatable(loaded["string"])
    return state


STATE = new_state()


@contextmanager
def running(state):
    token = active_state.set(state)
    try:
        yield state
    finally:
        active_state.reset(token)


def shown(value):
    """Tells apart 1 and 1.0, the two zeros, and the two NaNs."""
    if isinstance(value, bytes):
        return value.decode("latin-1")
    if isinstance(value, bool | Boolean):
        return "boolean", bool(value)
    if isinstance(value, float):
        return "float", value.hex(), LUA.globals().tostring(value)
    return value


def real_call(function, *arguments):
    """Whether it succeeded, then its results or its error."""
    encoded = [
        each.encode("latin-1") if isinstance(each, str) else each for each in arguments
    ]
    results = _PROTECTED(function, *encoded)
    return [results[index + 1] for index in range(results[b"n"])]


def our_call(function, *arguments):
    converted = [
        boolean(each) if isinstance(each, bool) else each for each in arguments
    ]
    with running(STATE):
        try:
            results = function(*converted)
        except LuaError as error:
            return [False, error.value]
    assert not isinstance(results, tuple) or len(results) != 1
    return [True, *spread(results)]


def assert_same(ours, real):
    assert list(map(shown, ours)) == list(map(shown, real))


def both(name, *arguments):
    library, key = name.split(".")
    ours = our_call(getattr(LIBRARIES[library], key), *arguments)
    return ours, real_call(LUA.eval(name), *arguments)


def agree(name, *arguments):
    ours, real = both(name, *arguments)
    assert_same(ours, real)
    return ours
