"""Threads that share a runtime."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from command_line import not_on_windows, output_of, python, write

import intopy
from intopy.lua import LuaRuntime, with_full_depth

WAIT = 20
OPTIONS = [{}, {"max_steps": 10**6}, {"full_depth": True}]
ACCOUNT = """
    total = 0
    local function deposit() local old = total pause() total = old + 1 return total end
    local function depositor() return function() return deposit() end end
    local events = {}
    for _, name in ipairs {"index", "newindex", "call", "len", "add", "unm", "lt", "eq",
                           "tostring"} do
      events["__" .. name] = depositor()
    end
    function events.__pairs() return function() deposit() end end
    function new() return setmetatable({m = deposit}, events) end
    return deposit"""
USES = {
    "call": lambda lua, deposit, view: deposit(),
    "execute": lambda lua, deposit, view: lua.execute("(...)()", deposit),
    "resume": lambda lua, deposit, view: next(deposit.coroutine()),
    "read": lambda lua, deposit, view: view.absent,
    "store": lambda lua, deposit, view: view.__setitem__("absent", 1),
    "call a view": lambda lua, deposit, view: view(),
    "method": lambda lua, deposit, view: view.call_method("m"),
    "operators": lambda lua, deposit, view: 1 + view,
    "compare": lambda lua, deposit, view: view == lua.table(),
    "length": lambda lua, deposit, view: len(view),
    "print": lambda lua, deposit, view: str(view),
    "walk": lambda lua, deposit, view: list(iter(view)),
    "copy": lambda lua, deposit, view: view.to_python(),
}


def in_background(function, *arguments):
    """A daemon, so that a deadlock fails its test and no more."""
    outcome = []

    def run():
        try:
            outcome.append(function(*arguments))
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return lambda: thread.join(WAIT) or outcome[0]


def until_one_waits(lua):
    deadline = time.monotonic() + WAIT
    while not lua._bridge.lock.waiters:
        assert time.monotonic() < deadline
        time.sleep(0.001)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("use", USES)
def test_no_update_is_lost(use, options):
    lua = LuaRuntime(**options)
    lua.globals().pause = lambda: time.sleep(0.0001)
    deposit, view = lua.execute(ACCOUNT), lua.globals().new()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: USES[use](lua, deposit, view), range(40)))
    assert lua.globals().total == 40


def test_calls_on_the_fast_path_are_atomic_too():
    lua = LuaRuntime()
    count = lua.execute(
        "n = 0 return function() local old = n for _ = 1, 9 do end n = old + 1 end"
    )
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: [count() for _ in range(3000)], range(4)))
    finally:
        sys.setswitchinterval(usual)
    assert lua.globals().n == 12_000


@pytest.mark.parametrize(
    "read",
    [
        lambda t: t.x,
        lambda t: t["x"],
        lambda t: t[1],
        lambda t: t[9],
        lambda t: t.get("gone", 0),
        lambda t: sum(t.values()),
        lambda t: len(t.keys()) - 3,
        lambda t: t.to_python()["x"],
    ],
)
def test_a_read_never_sees_half_a_call(read):
    lua, results = LuaRuntime(), []
    table = lua.eval("{0, x = 0, [9] = 0}")
    assert read(table) == 0

    def midway():
        assert read(table) != 0
        results.append(in_background(read, table))
        until_one_waits(lua)

    lua.execute(
        "local t, midway = ... t.x, t[1], t[9], t.gone = 1, 1, 1, 1 midway()"
        " t.x, t[1], t[9], t.gone = 0, 0, 0",
        table,
        midway,
    )
    assert results[0]() == 0


def test_a_suspended_coroutine_holds_nothing():
    lua = LuaRuntime()
    steps = lua.eval("function() coroutine.yield(1) end").coroutine()
    assert next(steps) == 1 and in_background(lua.eval, "2")() == 2


def test_a_deep_thread_borrows_its_callers_lock():
    lua, deep = LuaRuntime(), LuaRuntime(full_depth=True)
    one, forward = lua.eval("function() return 1 end"), deep.eval(
        "function(f) return f() end"
    )
    ask = lua.eval("function(f) return f() end")
    assert in_background(ask, lambda: with_full_depth(one))() == 1
    assert in_background(ask, lambda: forward(lambda: one()))() == 1
    assert in_background(forward, lambda: ask(lambda: deep.eval("3")))() == 3


def test_runtimes_that_wait_for_each_other_fail():
    first, second, both = LuaRuntime(), LuaRuntime(), threading.Barrier(2)

    def cross(own, other):
        return own.eval("(...)()", lambda: (both.wait(WAIT), other.eval("'done'"))[1])

    results = in_background(cross, first, second), in_background(cross, second, first)
    outcomes = sorted(str(result()) for result in results)
    assert outcomes[0].startswith("deadlock")
    assert (first.eval("1"), second.eval("2")) == (1, 2)


def test_an_interrupt_ends_a_wait_and_frees_its_place():
    lua = LuaRuntime()
    entered, leave = threading.Event(), threading.Event()

    def occupy():
        entered.set()
        until_one_waits(lua)
        signal.raise_signal(signal.SIGINT)
        return leave.wait(WAIT)

    result = in_background(lua.eval, "(...)()", occupy)
    entered.wait(WAIT)
    with pytest.raises(KeyboardInterrupt):
        lua.eval("1")
    leave.set()
    assert result() is True and in_background(lua.eval, "2")() == 2


@not_on_windows("has no timer signals")
def test_an_interrupt_never_leaves_it_locked(workspace):
    code = """if True:
        import signal, intopy.lua
        lua = intopy.lua.LuaRuntime()
        add, table = lua.eval("function(a, b) return a + b end, {}")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for step in range(500):
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-5 * (1 + step % 37))
                while True:
                    table.x = add(len(table), 2)
            except KeyboardInterrupt:
                assert lua._bridge.lock.owner <= 0
        print("free")"""
    assert output_of(python("-c", code)) == "free\n"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@not_on_windows("can't fork")
def test_a_forked_child_can_use_what_another_thread_held():
    lua, entered, leave = (
        LuaRuntime(max_steps=500),
        threading.Event(),
        threading.Event(),
    )
    count = lua.eval("function() for _ = 1, 400 do end end")
    result = in_background(
        lua.eval, "(...)()", lambda: entered.set() or leave.wait(WAIT)
    )
    entered.wait(WAIT)
    if not (child := os.fork()):
        status = 1
        try:
            signal.alarm(WAIT)
            count(), count()
            status = 0
        finally:
            os._exit(status)
    leave.set()
    assert os.waitpid(child, 0)[1] == 0 and result() is True


@pytest.mark.parametrize("optimise", [False, True])
def test_imported_modules_share_one_lock(workspace, optimise):
    deposit = "local old = total _G.pause() total = old + 1"
    sources = {f"part{number}": f"{deposit} return {{}}" for number in range(4)}
    sources["bank"] = f"""total = 0 local M = {{}}
        function M.deposit() {deposit} end
        function M.setup(f) _G.pause = f end
        function M.total() return total end
        function M.run(f) return f() end
        return M"""
    sources["late"] = "return {n = 7}"
    for name, source in sources.items():
        text = intopy.transpile(source, name=f"{name}.lua", optimise=optimise)
        write({f"{name}.py": text})
    # One thread is in Lua and imports `slow`, while another is in `slow` and needs Lua.
    write({"slow.py": "import __main__\n__main__.inside.set()\nfrom late import n\n"})
    code = """if True:
        import bank, faulthandler, importlib, threading, time
        from concurrent.futures import ThreadPoolExecutor
        faulthandler.dump_traceback_later(20, exit=True)
        bank.setup(lambda: time.sleep(0.005))
        inside = threading.Event()
        def crossed():
            pool.submit(importlib.import_module, "slow")
            inside.wait()
            return importlib.import_module("slow").n
        with ThreadPoolExecutor(8) as pool:
            jobs = [pool.submit(importlib.import_module, f"part{n}") for n in range(4)]
            jobs += [pool.submit(bank.deposit) for _ in range(8)]
            [job.result() for job in jobs]
            print(bank.total(), bank.run(crossed))"""
    assert output_of(python("-c", code)) == "12 7\n"
