"""A call at full depth, as other threads see it."""

import sys
import threading
from contextlib import contextmanager

import pytest
from command_line import output_of, python

from intopy.lua import LuaError, LuaRuntime, with_full_depth

COUNT = "local function f(n) return n > 0 and 1 + f(n - 1) or 0 end return f(...)"
CHAIN = """
local a, b
function a(n) if n == 0 then return "done" end return b(n - 1) end
function b(n) return a(n) end
return a(...)
"""
BESIDE_DEEP_CALLS = """
import sys, threading
from intopy.lua import LuaRuntime

sys.setswitchinterval(0.0002)
finished = threading.Event()

def neighbour():
    work = LuaRuntime(full_depth=True).eval("function() for i = 1, 30000 do end end")
    while not finished.wait(0.0005):
        work()

def endless(_=None):
    return any(map(endless, [0]))

lua = LuaRuntime()
overflows = [
    lua.execute(f"local function f(...) return 1 + {call} end return f")
    for call in ("f()", "f(...)", "select(2, assert(pcall(f)))")
]
threading.Thread(target=neighbour).start()
try:
    for _ in range(60):
        for overflow in overflows:
            ok, message = lua.globals().pcall(overflow)
            assert not ok and "stack overflow" in message, message
        try:
            endless()
        except RecursionError:
            pass
finally:
    finished.set()
"""


@contextmanager
def deep_call_elsewhere():
    started, finished = threading.Event(), threading.Event()

    def wait():
        started.set()
        finished.wait()

    thread = threading.Thread(target=with_full_depth, args=[wait])
    thread.start()
    started.wait()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def test_overflows_stay_errors_while_deep_calls_come_and_go():
    assert output_of(python("-c", BESIDE_DEEP_CALLS)) == ""


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="all threads share one limit")
def test_other_threads_keep_their_limit():
    limit = sys.getrecursionlimit()
    with deep_call_elsewhere():
        assert sys.getrecursionlimit() == limit
        with pytest.raises(LuaError, match="stack overflow"):
            LuaRuntime().execute(COUNT, limit)


def test_a_deep_call_keeps_its_depth_when_another_ends():
    lua, other = LuaRuntime(full_depth=True), deep_call_elsewhere()
    other.__enter__()
    end_other = lambda: other.__exit__(None, None, None)  # noqa: E731
    source = f"(...)() return (function(...) {COUNT} end)(50000)"
    assert lua.execute(source, end_other) == 50_000


def test_tail_calls_fit_the_hosts_limit_during_and_after_a_deep_call():
    with deep_call_elsewhere():
        assert LuaRuntime(full_depth=True).execute(CHAIN, 5_000) == "done"
        assert LuaRuntime().execute(CHAIN, 50_000) == "done"
    assert LuaRuntime().execute(CHAIN, 50_000) == "done"


def test_a_limit_that_the_host_sets_meanwhile_stands():
    limit = sys.getrecursionlimit()
    try:
        with deep_call_elsewhere():
            sys.setrecursionlimit(limit + 7)
        assert sys.getrecursionlimit() == limit + 7
    finally:
        sys.setrecursionlimit(limit)
