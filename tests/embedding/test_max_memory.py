import pytest
from command_line import intopy, write
from lupa import lua54

from intopy import lua as intopy_lua
from intopy.lua import LuaLimitError, LuaMemoryError, LuaRuntime
from intopy.runtime.lua.core import meter
from intopy.runtime.lua.sandbox import memory_limit

LIMIT = 1 << 20
FILL = "t = {} for i = 1, 1e7 do t[i] = {} end"
both = pytest.mark.parametrize("module", [lua54, intopy_lua], ids=["lupa", "intopy"])


@both
@pytest.mark.parametrize(
    "script",
    [
        FILL,
        "return ('x'):rep(2e6)",
        "return ('x'):rep(1e9)",
        "local s = 'x' while true do s = s .. s end",
        "coroutine.wrap(string.rep)('x', 2e6)",
        "error(select(2, pcall(string.rep, 'x', 2e6)), 0)",
    ],
)
def test_running_out_is_an_error_that_the_runtime_survives(module, script):
    lua = module.LuaRuntime(max_memory=LIMIT)
    free = lua.compile("t = nil")
    with pytest.raises(module.LuaMemoryError) as caught:
        lua.execute(script)
    assert isinstance(caught.value, module.LuaError)
    assert isinstance(caught.value, MemoryError)
    free()
    assert lua.eval("#('x'):rep(3e5)") == 300_000


@both
@pytest.mark.parametrize("catch", ["pcall(fill)", "xpcall(fill, type)"])
def test_a_script_can_catch_it_and_go_on(module, catch):
    assert module.LuaRuntime(max_memory=LIMIT).execute(f"""
        local function fill() {FILL} end
        local is_done, message = {catch}
        t = nil
        return is_done, message, #('x'):rep(3e5)
    """) == (False, "not enough memory", 300_000)


@both
def test_the_limit_can_be_read_and_changed(module):
    unlimited = module.LuaRuntime()
    assert unlimited.get_max_memory() is unlimited.get_memory_used() is None
    with pytest.raises(RuntimeError):
        unlimited.set_max_memory(LIMIT)
    lua = module.LuaRuntime(max_memory=LIMIT)
    assert lua.get_memory_used() < 1000 < lua.get_memory_used(total=True)
    assert lua.get_max_memory() == LIMIT < lua.get_max_memory(total=True)
    lua.set_max_memory(0)
    lua.execute("s = ('x'):rep(2e6)")
    assert 2e6 < lua.get_memory_used() < 4.1e6
    lua.set_max_memory(3 * LIMIT)
    with pytest.raises(module.LuaMemoryError):
        lua.execute("z = s .. s")


@pytest.mark.parametrize(
    "garbage",
    [
        "local _ = ('x'):rep(5e4)",
        "local t = {('x'):rep(5e4)} t.t = t",
        "weak[i] = {('x'):rep(5e4)}",
        "setmetatable({('x'):rep(5e4)}, {__gc = function() done = {} end})",
        "coroutine.wrap(function(s) coroutine.yield() end)(('x'):rep(5e4))",
    ],
)
def test_garbage_does_not_count(garbage):
    assert LuaRuntime(max_memory=LIMIT).execute(f"""
        local kept, weak = ('x'):rep(5e5), setmetatable({{}}, {{__mode = 'v'}})
        for i = 1, 60 do {garbage} end
        return #kept
    """)


@pytest.mark.parametrize(
    "script",
    [
        "if big() then big() end",
        "if #big() > 0 and big() ~= nil then big() end",
        "while big() do big() break end",
        "local n = big and #big() big()",
        "do local s = big() end big()",
    ],
)
def test_a_value_stops_counting_once_it_has_been_used(script):
    lua = LuaRuntime(max_memory=LIMIT)
    lua.execute("function big() return ('x'):rep(7e5) end")
    assert lua.execute(f"for _ = 1, 2 do {script} end return true")


def test_neither_the_host_nor_another_runtime_counts():
    lua, other = LuaRuntime(max_memory=LIMIT), LuaRuntime()
    churn = lua.compile("for i = 1, 50 do local _ = ('x'):rep(1e5) end return true")
    lua.globals().shared = lua.table_from([["x" * 9 * LIMIT]])
    script = "local held = ('x'):rep(9e6) return (...)(), #held"
    assert other.execute(script, lambda: churn())[0]


@pytest.mark.parametrize("gift", [lambda i: f"{i:50000}", lambda i: [f"{i:50000}"]])
@pytest.mark.parametrize("is_argument", [True, False])
def test_what_a_script_keeps_of_pythons_values_counts(gift, is_argument):
    lua = LuaRuntime(max_memory=LIMIT)
    lua.globals().gift = gift
    keep = lua.execute("local t = {} return function(v) t[#t + 1] = v or gift(#t) end")
    with pytest.raises(LuaMemoryError):
        for number in range(40):
            keep(gift(number) if is_argument else None)


@pytest.fixture
def measures(monkeypatch):
    sizes, measure = [], memory_limit.bytes_in_use

    def noting(*arguments):
        sizes.append(measure(*arguments))
        return sizes[-1]

    monkeypatch.setattr(memory_limit, "bytes_in_use", noting)
    return sizes


def test_measuring_is_in_proportion_to_allocation(measures):
    lua = LuaRuntime(max_memory=LIMIT)
    lua.execute("kept = ('x'):rep(1e6)")
    measures.clear()
    lua.execute("local sum = 0 for i = 1, 1e5 do sum = sum + i end")
    assert not measures
    lua.execute("for i = 1, 1000 do local _ = ('x'):rep(1000) end")
    assert 0 < len(measures) <= 5


def test_a_measure_that_outlasts_the_time_is_finished_by_the_next_call(monkeypatch):
    lua = LuaRuntime(max_seconds=100, max_memory=LIMIT)
    churn = lua.compile("for i = 1, 15 do local _ = ('x'):rep(1e5) end return true")
    clock, measure = [0], memory_limit.bytes_in_use

    def slow(*arguments):
        clock[0] += 200
        return measure(*arguments)

    monkeypatch.setattr(meter, "monotonic", lambda: clock[0])
    monkeypatch.setattr(memory_limit, "bytes_in_use", slow)
    with pytest.raises(LuaLimitError):
        churn()
    assert lua.eval("#('x'):rep(1e5)") == 100_000


def test_a_data_file_has_a_limit_by_default(monkeypatch):
    text = "local t = {} for i = 1, 30 do t[i] = ('x'):rep(1e5) end return #t"
    monkeypatch.setattr("intopy.data.MAX_MEMORY", LIMIT)
    with pytest.raises(LuaMemoryError, match=r"^f\.lua: .*1048576 bytes; max_memory"):
        intopy_lua.loads(text, name="f.lua")
    assert intopy_lua.loads(text, max_memory=4 * LIMIT) == 30
    assert intopy_lua.loads(text, max_seconds=None) == 30
    with pytest.raises(LuaMemoryError):
        intopy_lua.loads(text, max_seconds=None, max_memory=LIMIT)


def test_the_data_command_takes_a_limit(workspace):
    write(
        {"f.lua": "local t = {} for i = 1, 30 do t[i] = ('x'):rep(1e5) end return #t"}
    )
    assert intopy("data", "f.lua", "--max-memory", "4") == (0, "30\n", "")
    status, _, errors = intopy("data", "f.lua", "--max-memory", "1")
    assert status == 1 and "--max-memory" in errors
