"""A call into Lua converts values alike on its fast and its slow paths."""

import functools
import inspect
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum
from itertools import product
from random import Random

import pytest

from intopy.lua import LuaError, LuaRuntime, lua_type, to_python

# Enough calls to make a runtime the current one, and for several rewrites.
OFTEN = 80
OPAQUE = object()
Level = IntEnum("Level", "LOW")


class Name(str):
    pass


# What goes in, and what Lua gives back for it.
VALUES = [
    *[(each, each) for each in (None, True, False, 0, -7, 2**30, 2**63 - 1, -(2**63))],
    *[(each, each) for each in (1.0, -2.5, "", "a", "thé", "\udcff", OPAQUE, len)],
    (b"ab", "ab"),
    ("é".encode(), "é"),
    (Level.LOW, 1),
    (Name("x"), "x"),
    ((1, "é"), [1, "é"]),
    ({"a": True}, {"a": True}),
]


def often(function, *arguments):
    for _ in range(OFTEN):
        results = function(*arguments)
    return results


def exactly(value):
    """Tells 1 from 1.0 and True, and a subclass from its base."""
    if type(value) is tuple:
        return tuple(map(exactly, value))
    return type(to_python(value)), to_python(value)


def packed(values):
    return tuple(values) if len(values) > 1 else values[0] if values else None


@pytest.mark.parametrize("parameters", ["a", "..."])
def test_any_value_may_follow_any_other(parameters):
    lua = LuaRuntime()
    make = lua.compile(f"return function({parameters}) return {parameters} end")
    for (usual, _), (given, expected) in product(VALUES, VALUES):
        echo = make()
        often(echo, usual)
        assert exactly(echo(given)) == exactly(expected)
        assert exactly(often(echo, given)) == exactly(expected)


@pytest.mark.parametrize("seed", range(20))
def test_mixed_calls_keep_every_value_and_the_count(seed):
    lua, random = LuaRuntime(), Random(seed)
    echo = lua.eval("function(...) return ... end")
    count = lua.eval("function(...) return select('#', ...) end")
    three = lua.eval("function(a, b, c) return a, b, c end")
    for step in range(600):
        if step % 200 == 0:
            pool, sizes = random.sample(VALUES, 3), random.sample(range(11), 3)
        pairs = random.choices(pool, k=random.choice(sizes))
        given, expected = [each[0] for each in pairs], [each[1] for each in pairs]
        assert exactly(echo(*given)) == exactly(packed(expected))
        assert count(*given) == len(given)
        assert exactly(three(*given)) == exactly((*expected, None, None, None)[:3])


@pytest.mark.parametrize(
    ("encoding", "size", "back"),
    [("utf-8", 2, "é"), ("latin-1", 1, "é"), (None, 2, "é".encode())],
)
def test_strings_follow_the_encoding(encoding, size, back):
    measure = LuaRuntime(encoding).eval("function(text) return #text, text end")
    assert often(measure, "é") == (size, back)
    assert often(measure, "a") == (1, "a" if encoding else b"a")


@pytest.mark.parametrize("parameters", ["a", "..."])
def test_what_lua_cannot_take_is_still_refused(parameters):
    lua = LuaRuntime()
    echo = lua.eval(f"function({parameters}) return {parameters} end")
    table = lua.table()
    assert often(echo, table) == table
    assert often(echo, 2**40) == 2**40
    for _ in range(OFTEN):
        with pytest.raises(OverflowError):
            echo(2**63)
        with pytest.raises(LuaError, match="different Lua runtimes"):
            echo(FOREIGN)


FOREIGN = LuaRuntime().table()


def test_a_list_given_twice_stays_one_table():
    is_same, items = LuaRuntime().eval("rawequal"), [1]
    assert often(is_same, items, items) is True
    assert is_same(items, [1]) is False


def test_errors_are_converted():
    call = LuaRuntime().eval("function(f) if not f then error({code = 7}) end f() end")
    often(call, dict)
    for _ in range(OFTEN):
        with pytest.raises(LuaError) as caught:
            call(None)
        assert caught.value.value.code == 7
        with pytest.raises(StopIteration):
            call(iter(()).__next__)


def test_the_count_survives_a_switch_or_a_callback():
    lua = LuaRuntime()
    count = lua.eval("function(...) return select('#', ...) end")
    often(count, 1, 2, 3)

    def counts():
        return [count(*[None] * size) for size in range(6)]

    with ThreadPoolExecutor() as pool:
        assert pool.submit(counts).result() == [0, 1, 2, 3, 4, 5]
    assert to_python(lua.eval("(...)()", counts)) == [0, 1, 2, 3, 4, 5]


def test_it_stays_the_same_function():
    lua = LuaRuntime()
    lua.execute("function head(...) return (...) end")
    head = lua.globals().head
    often(head, 1, 2)
    assert lua_type(head) == "function"
    assert lua.eval("... == head", head)
    assert inspect.signature(head).bind(1, 2, 3)
    assert lua_type(functools.wraps(head)(lambda: 1)) is None


def test_a_read_tells_the_keys_and_values_apart():
    table = LuaRuntime().eval(
        "{1, nil, 3, [0] = false, [-1] = 'é', [9] = {}, [2^63] = 1, on = true}"
    )
    found = [table[key] for key in (1, 2, 3, 0, -1, 9, 4, True, 1.0, "on", "off")]
    expected = [1, None, 3, False, "é", {}, None, None, 1, True, None]
    assert exactly(tuple(found)) == exactly(tuple(expected))
    with pytest.raises(OverflowError):
        table[2**63]


def test_text_and_tables_convert_among_other_values():
    lua = LuaRuntime()
    step, table = lua.eval("function(a, b, c) return c, #b, b, a end"), lua.table()
    assert often(step, table, "é", table) == (table, 2, "é", table)
    assert step(table, "é\udcff", table) == (table, 3, "é\udcff", table)
