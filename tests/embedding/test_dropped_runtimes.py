"""A dropped runtime is freed whole, and one that the host can still reach is not."""

import gc
import sys
import threading
import weakref
from contextvars import Context, copy_context
from functools import partial
from operator import call

import pytest

from intopy.lua import LuaError, LuaRuntime
from intopy.runtime.cpython.threads import PLAIN_LINES_ARE_ATOMIC

SCRIPT = """
cargo, note = ...
step = coroutine.wrap(function() for i = 1, math.huge do coroutine.yield(i) end end)
step()
kept = setmetatable({}, {__gc = function() note("finalized") end})
"""


class Owner:
    def __init__(self, notes):
        self.notes = notes

    def note(self, text):
        self.notes.append(text)


def started(notes, **options):
    lua, owner = LuaRuntime(**options), Owner(notes)
    lua.execute(SCRIPT, owner, owner.note)
    return lua, owner


def collect():
    for _ in range(3):
        gc.collect()


@pytest.mark.parametrize(
    "options",
    [{}, {"max_steps": 10_000}, {"max_memory": 1 << 20}, {"full_depth": True}],
)
def test_it_is_closed_with_its_last_reference(options):
    notes = []
    lua, owner = started(notes, **options)
    cargo = weakref.ref(owner)
    lua.globals().step()
    del lua, owner
    collect()
    assert (notes, cargo()) == (["finalized"], None)


@pytest.mark.parametrize(
    "keep",
    [
        lambda lua: lua.globals(),
        lambda lua: lua.eval("function() return _G end"),
        lambda lua: lua.eval("function() return _G end").coroutine(),
        lambda lua: lua.eval("function() return _G end").coroutine,
    ],
)
def test_a_view_keeps_it_open(keep):
    notes = []
    lua, owner = started(notes)
    view, cargo = keep(lua), weakref.ref(owner)
    del lua, owner
    collect()
    assert notes == [] and cargo() is not None
    del view
    collect()
    assert (notes, cargo()) == (["finalized"], None)


@pytest.mark.skipif(not PLAIN_LINES_ARE_ATOMIC, reason="the search needs the GIL")
def test_it_is_freed_with_an_owner_that_it_calls_back():
    notes = []
    lua, owner = started(notes)
    owner.lua, owner.step, cargo = lua, lua.globals().step, weakref.ref(owner)
    del lua
    collect()
    assert notes == [] and owner.step() == 2
    del owner
    collect()
    assert (notes, cargo()) == (["finalized"], None)


def test_another_runtime_may_be_all_that_holds_it():
    notes = []
    (outer, _), (inner, _) = started([]), started(notes)
    outer.globals().call = partial(call, inner.globals().step)
    del inner, _
    collect()
    assert notes == [] and outer.eval("call()") == 2
    del outer
    collect()
    assert notes == ["finalized"]


def test_closing_leaves_the_current_context_alone():
    """A collection may start while Python is changing that."""
    notes = []
    lua, _ = started(notes)

    def use_and_drop(runtimes):
        for _ in range(100):
            runtimes[0].globals().step()
        before = dict(copy_context())
        runtimes.clear()
        collect()
        return dict(copy_context()) == before

    runtimes = [lua]
    del lua
    assert Context().run(use_and_drop, runtimes) and notes == ["finalized"]


def test_a_thread_that_ends_frees_its_coroutines():
    notes, cargo, runtimes = [], [], []

    def serve():
        lua, owner = started(notes)
        runtimes.append(lua)
        cargo.append(weakref.ref(owner))

    thread = threading.Thread(target=serve)
    thread.start()
    thread.join()
    with pytest.raises(LuaError, match="another Python thread"):
        runtimes.pop().execute("step()")
    collect()
    assert (notes, cargo[0]()) == (["finalized"], None)


def test_an_interrupt_in_a_finalizer_reaches_the_host():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        LuaRuntime().execute(SCRIPT, None, interrupt)
        collect()


def test_a_script_that_allocates_little_searches_none_of_the_hosts_heap(monkeypatch):
    lua = LuaRuntime(full_library=True)
    cache = lua.execute("return {weak = setmetatable({}, {__mode = 'v'}), kept = {}}")
    fill = lua.eval("function(c) c.weak[1], c.weak[2] = c.kept, {} end")
    lua.execute(SCRIPT, None, id)
    fill(cache)
    lua.execute("collectgarbage()")
    generations = []
    monkeypatch.setattr(gc, "get_objects", None)
    monkeypatch.setattr(gc, "collect", lambda oldest=2: generations.append(oldest))
    for _ in range(3):
        fill(cache)
        lua.execute("collectgarbage()")
        assert (cache.weak[1], cache.weak[2]) == (cache.kept, None)
    assert generations == [1] * 3


def test_dropping_a_runtime_runs_no_finalizer_that_could_lose_an_interrupt():
    called = set()
    collect()
    LuaRuntime().execute("collectgarbage()")  # Frees earlier tests' coroutines.
    lua = LuaRuntime(full_library=True)
    lua.execute("file = io.tmpfile() setmetatable({}, {__index = {}, __mode = 'k'})")
    # On Python 3.15, greenlet crashes if a profiler starts while one is suspended.
    sys.setprofile(lambda frame, *_: called.add(frame.f_code.co_name))
    try:
        lua.execute(SCRIPT, Owner([]), id)
        called.clear()
        del lua
        collect()
    finally:
        sys.setprofile(None)
    assert "finalize_all" in called and called.isdisjoint(
        {"__del__", "_remove", "remove"}
    )
