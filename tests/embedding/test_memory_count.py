"""`collectgarbage("count")`, held to what Python's allocator says."""

import tracemalloc

import pytest

from intopy.lua import LuaRuntime
from intopy.runtime.lua.collector import memory

COUNT = "collectgarbage() return collectgarbage('count') * 1024"
ITEMS = [
    "0",
    "i + 0.5",
    "'item ' .. i",
    "('x'):rep(300) .. i",
    "shared",
    "{}",
    "{i, i, i}",
    "{x = i, y = 0.5 * i}",
    "{[i] = true, [-i] = true}",
    "setmetatable({x = i}, class)",
    "setmetatable({}, {__index = {}})",
    "{previous = kept[i - 1]}",
    "function() return i end",
    "('ab' .. i):gmatch('.')",
]


@pytest.mark.parametrize("item", ITEMS)
def test_the_count_is_within_twice_what_was_allocated(item):
    lua = LuaRuntime()
    lua.execute("kept, shared, class = {}, ('x'):rep(1000), {__index = {}}")
    fill = lua.compile(f"for i = 1, 2000 do kept[i] = {item} end")
    count = lua.compile(COUNT)
    before = count()
    tracemalloc.start()
    try:
        fill()
        allocated = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert allocated / 2 < count() - before < allocated * 2


@pytest.mark.parametrize(
    "holder",
    [
        "local held = big()",
        "local held do local s = big() held = function() return s end end",
        "local held = {[big()] = true}",
        "local held = setmetatable({}, {big()})",
        "local held = coroutine.wrap(function() local s = big() yield() end) held()",
        "local held = coroutine.create(function(...) yield() end) resume(held, big())",
        "local held = big():gmatch('%b()')",
    ],
)
def test_the_count_rises_and_falls(holder):
    rise, rest = LuaRuntime().execute(f"""
        local yield, resume = coroutine.yield, coroutine.resume
        local function big() return ('x'):rep(1 << 20) end
        local function count() {COUNT} end
        local before = count()
        {holder}
        local peak = coroutine.wrap(count)()
        held = nil
        return peak - before, count() - before
    """)
    assert 1 << 20 < rise < 1.1 * (1 << 20)
    assert rest < 20_000


def test_neither_the_host_nor_another_runtime_counts():
    lua, other = LuaRuntime(), LuaRuntime()
    before = lua.execute(COUNT)
    heap = ["x" * (1 << 20)]
    lua.globals().callback = lambda: heap
    lua.globals().shared = lua.table_from([heap])
    lua.globals().neighbour = other.globals
    script = "local held = ('x'):rep(1 << 20) return (...)(), #held"
    assert other.execute(script, lambda: lua.execute(COUNT))[0] < before + 50_000


@pytest.mark.parametrize(
    "ask, count, least, most",
    [(memory.Gauge.read, 1000, 0.2, 0.8), (memory.Gauge.sample, 50, 0.02, 0.04)],
)
def test_asking_in_a_loop_seldom_measures(ask, count, least, most, monkeypatch):
    clock = [0.0]

    def measure(*_, **__):
        clock[0] += 0.01
        return 1

    monkeypatch.setattr(memory, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(memory, "bytes_in_use", measure)
    gauge = memory.Gauge()
    for _ in range(count):
        clock[0] += 0.016
        ask(gauge)
    assert least < clock[0] - 0.016 * count < most
