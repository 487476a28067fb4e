"""The `math` library, and numbers as text, agree with real Lua."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library_oracle import (
    LUA,
    STATE,
    agree,
    assert_same,
    both,
    floats,
    fuzz,
    integers,
    new_state,
    oddities,
    real_call,
    running,
    texts,
)

from intopy.runtime.lua.stdlib import math
from intopy.runtime.typed_lua.numerals import format_number, parse_number

CONSTANTS = {"pi", "huge", "maxinteger", "mininteger"}
# lupa lacks the deprecated ones, which `test_stock_lua` compares.
IN_LUPA = {key.decode() for key in LUA.eval("math")}
FUNCTIONS = sorted(IN_LUPA - CONSTANTS - {"random", "randomseed"})
SPECIAL = [0, -0.0, 1, -1, 2, 10.0, -2.5, 1e308, math.huge, -math.huge, float("nan")]


def check(name, arguments):
    ours, real = both(f"math.{name}", *arguments)
    # The sign of a logarithm's NaN depends on how Lua was linked.
    if name == "log" and real[1] != real[1]:
        assert ours[1] != ours[1]
    else:
        assert_same(ours, real)


def test_constants():
    for name in CONSTANTS:
        assert_same([getattr(math, name)], [LUA.eval(f"math.{name}")])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_special_values(name):
    for arguments in itertools.product(SPECIAL, SPECIAL):
        check(name, arguments)


@fuzz(400)
@given(st.lists(integers | floats | oddities, max_size=3))
def test_any_arguments(arguments):
    for name in FUNCTIONS:
        check(name, arguments)


@fuzz(150)
@given(
    st.lists(integers, min_size=1, max_size=2),
    st.lists(st.lists(integers | st.integers(0, 9) | oddities, max_size=3), max_size=8),
)
def test_random_sequences(seeds, draws):
    agree("math.randomseed", *seeds)
    for arguments in [*draws, [], [0]]:
        agree("math.random", *arguments)


def test_a_long_random_sequence():
    agree("math.randomseed", 2027, -5)
    real = LUA.eval("math.random")
    with running(STATE):
        assert all(math.random(0) == real(0) for _ in range(30_000))


def test_each_state_has_its_own_generator():
    first, second = new_state(), new_state()
    with running(first):
        seeds = math.randomseed()
    with running(second):
        assert 0 <= math.random() < 1
        math.randomseed(*seeds)
        expected = math.random(0)
    with running(first):
        assert math.random(0) == expected


@fuzz(300)
@given(integers | floats)
def test_writing_numbers(number):
    assert_same([True, format_number(number)], real_call(LUA.eval("tostring"), number))


@fuzz(600)
@given(texts(*"0019.eEpf-+ _\t\0n\xb2\xa0", "0x", "inf", "9" * 18, "f" * 15))
def test_reading_numbers(text):
    assert_same([True, parse_number(text)], real_call(LUA.eval("tonumber"), text))
