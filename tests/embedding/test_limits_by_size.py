"""Each operator and library function, in a loop on large operands."""

import gc
import tracemalloc
from random import Random

import pytest

from bench import greedy_scripts as scripts
from intopy.lua import LuaError, LuaLimitError, LuaRuntime

LENGTH, COUNT = 1 << 15, 4200
ROOM = 1 << 17
# What a measure, the compiler and the free lists of Python take, whatever the limit.
OVERHEAD = 1 << 18


def prepared(statement, max_steps, max_memory=None):
    lua = LuaRuntime(max_steps=10**9, max_memory=max_memory)
    scripts.grant_callbacks(lua)
    lua.execute(scripts.preparation(statement, LENGTH, COUNT))
    lua._bridge.state.meter.max_steps = max_steps
    return lua


@pytest.mark.parametrize(
    "statement",
    [*(f"local _ = {each}" for each in scripts.EXPRESSIONS), *scripts.STATEMENTS],
)
def test_work_takes_steps_by_its_size(statement):
    lua = prepared(statement, 3000)
    with pytest.raises(LuaLimitError):
        lua.execute(scripts.loop(statement))
    # On small operands there would be a thousand iterations.
    assert lua.globals().iterations < 60


@pytest.mark.parametrize(
    "expression", ["text < copy", "text == copy", "keyed[copy]", "{...}"]
)
def test_a_long_source_that_a_script_loads_pays_too(expression):
    lua = prepared(expression, 5000)
    source = scripts.loop(f"local _ = {expression}") + " " * 2000
    with pytest.raises(LuaLimitError):
        lua.execute("load(...)()", source)
    assert 0 < lua.globals().iterations < 60


@pytest.mark.parametrize("statement", ["x = x + 1", "x = {}", "x = function() end"])
def test_a_long_run_of_statements_takes_steps(statement):
    lua = LuaRuntime(max_steps=1000)
    with pytest.raises(LuaLimitError):
        lua.execute(f"x, n = 0, 0 while true do n = n + 1 {f'{statement} ' * 300} end")
    assert lua.globals().n < 200


def test_a_chain_of_cheap_tests_takes_no_extra_step():
    tests = " ".join(f"elseif code == {n} then" for n in range(1, 100))
    lua = LuaRuntime(max_steps=1100)
    lua.execute(f"local code = ... for _ = 1, 1000 do if not code then {tests} end end")


@pytest.fixture(scope="module")
def settled_process():
    """Loads the modules that load on first use, and spares collections the rest."""
    LuaRuntime(max_memory=1 << 20).execute("""
        coroutine.wrap(string.gsub)(('%q'):format(1), '.', string.pack('b', 1))
        pcall(require, 'absent')
        do local weak = setmetatable({{}}, {__mode = 'v'}) collectgarbage() end
        local held = ('x'):rep(6e5) pcall(string.rep, held, 1)""")
    gc.freeze()
    yield
    gc.unfreeze()


def excess_memory(statement):
    lua = prepared(statement, 16_000, max_memory=0)
    run = lua.compile(scripts.loop(statement, persists=False))
    used = lua.get_memory_used()
    lua.set_max_memory(used + ROOM)
    tracemalloc.start()
    try:
        with pytest.raises(LuaError):
            run()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    return used + peak - (2 * (used + ROOM) + OVERHEAD)


@pytest.mark.parametrize(
    "statement",
    [
        *map(scripts.keeping, scripts.EXPRESSIONS),
        *map(scripts.keeping, scripts.library_calls(Random(1))),
        *scripts.ALLOCATIONS,
    ],
)
def test_memory_stays_within_twice_its_limit(statement, settled_process):
    # The first run may also pay for what a process does once, such as to grow one of
    # Python's own tables.
    assert excess_memory(statement) < 0 or excess_memory(statement) < 0
