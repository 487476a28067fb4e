"""A callback converts values alike on its fast and its slow paths."""

import weakref
from itertools import product
from random import Random
from unittest import mock

import pytest
from test_call_wrappers import FOREIGN, OFTEN, VALUES, exactly, often, packed

from intopy.lua import LuaError, LuaRuntime, lua_type

FORWARD = "function(f, ...) return f(...) end"
# Callbacks of one `def` share a profile, and are known by the address of its code.
_DEFINED = []


def defined(text, **names):
    _DEFINED.append(eval(text, names))
    return _DEFINED[-1]


def test_any_value_may_follow_any_other():
    forward, seen = LuaRuntime().eval(FORWARD), []
    for (usual, _), (given, expected) in product(VALUES, VALUES):
        echo = defined("lambda it: seen.append(it) or it", seen=seen)
        often(forward, echo, usual)
        assert exactly(forward(echo, given)) == exactly(seen[-1]) == exactly(expected)
        assert exactly(often(forward, echo, given)) == exactly(expected)
        assert exactly(seen[-1]) == exactly(expected)


def test_any_result_may_follow_any_other():
    forward, box = LuaRuntime().eval(FORWARD), []
    for (usual, _), (given, expected) in product(VALUES, VALUES):
        give = defined("lambda: box[-1]", box=box)
        box.append(usual)
        often(forward, give)
        box.append(given)
        assert (
            exactly(forward(give)) == exactly(often(forward, give)) == exactly(expected)
        )


@pytest.mark.parametrize("seed", range(10))
def test_mixed_calls_keep_every_value_and_the_count(seed):
    lua, random = LuaRuntime(unpack_returned_tuples=True), Random(seed)
    forward = lua.eval(FORWARD)
    lua.globals().echo = echo = defined("lambda *values: values")
    count = defined("lambda *values: len(values)")
    for step in range(600):
        if step % 200 == 0:
            pool, sizes = random.sample(VALUES, 3), random.sample(range(11), 3)
        pairs = random.choices(pool, k=random.choice(sizes))
        given, expected = [each[0] for each in pairs], [each[1] for each in pairs]
        assert exactly(forward(echo, *given)) == exactly(packed(expected))
        assert forward(count, *given) == len(given)


def test_runtimes_that_share_a_callback_keep_their_options():
    seen = []
    pair = defined("lambda text: seen.append(text) or ('é', 1)", seen=seen)
    measure = "function(f, text) return #(f(text)) end"
    for encoding, size in ("utf-8", 2), ("latin-1", 1), (None, 2), ("EUC-JISX0213", 2):
        for text in "a", "é":
            lua = LuaRuntime(encoding, unpack_returned_tuples=True)
            assert often(lua.eval(measure), pair, text) == size
            assert seen[-1] == (text if encoding else text.encode())
            assert lua_type(LuaRuntime(encoding).eval(FORWARD)(pair, text)) == "table"


def test_what_lua_cannot_take_is_still_refused():
    lua, box = LuaRuntime(), []
    forward, give = lua.eval(FORWARD), defined("lambda: box[-1]", box=box)
    for usual in (1, 2**40, lua.table()):
        box.append(usual)
        assert often(forward, give) == usual
        box.append(2**63)
        with pytest.raises(OverflowError):
            forward(give)
        box.append(FOREIGN)
        with pytest.raises(LuaError, match="different Lua runtimes"):
            forward(give)
        box.append(mock.NonCallableMock(spec=int))
        with pytest.raises(TypeError):
            forward(give)


def test_a_coroutine_still_cannot_yield_across_it():
    lua = LuaRuntime()
    yieldable = lua.eval("coroutine.isyieldable")
    often(yieldable)
    run = lua.eval("function(f) return coroutine.wrap(function() return f() end)() end")
    ask = defined("lambda: yieldable()", yieldable=yieldable)
    assert {run(ask) for _ in range(OFTEN)} == {False}


def test_tracebacks_name_it_while_it_is_rewritten(small_heap):
    lua = LuaRuntime()
    lua.globals().visit = defined("lambda depth, inner: inner(depth)")
    lua.execute("""
        function inner(depth)
          if depth > 0 then visit(depth - 1, inner) end
          local _, count = debug.traceback():gsub("in function 'visit'", "")
          assert(count == 4 - depth)
        end
        for _ = 1, 20 do visit(3, inner) end""")


def test_it_is_freed_once_lua_drops_it():
    def target():
        pass

    often(LuaRuntime().eval(FORWARD), target)
    watched = weakref.ref(target)
    del target
    assert watched() is None
