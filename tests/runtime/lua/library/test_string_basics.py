"""The simple `string` functions, and arithmetic on strings, agree with real Lua."""

import itertools
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library_oracle import (
    LIBRARIES,
    LUA,
    STATE,
    agree,
    assert_same,
    fuzz,
    oddities,
    our_call,
    real_call,
)

from intopy.runtime.lua.metatables.setting import set_metatable
from intopy.runtime.lua.startup.opening import members
from intopy.runtime.lua.tables.constructors import new_table


@pytest.mark.parametrize("name", LIBRARIES)
def test_contents(name):
    """lupa's build lacks the functions that lua5.4 keeps from 5.3."""
    listing = f"for name in pairs({name}) do print(name) end"
    real = subprocess.check_output(["lua5.4", "-e", listing], text=True)
    assert set(members(LIBRARIES[name])) == set(real.split())


@pytest.mark.parametrize("name", ["sub", "byte"])
def test_positions(name):
    places = [None, *range(-5, 6), 2**63 - 1, -(2**63)]
    for arguments in itertools.product(["", "a\xffc"], places, places):
        agree(f"string.{name}", *arguments)


@pytest.mark.parametrize("name", ["lower", "upper", "reverse", "len"])
def test_every_byte(name):
    agree(f"string.{name}", "".join(map(chr, range(128))))
    agree(f"string.{name}", "".join(map(chr, range(256))))


@fuzz(200)
@given(st.lists(oddities | st.integers(-2, 3) | st.just(256), max_size=4))
def test_any_arguments(arguments):
    for name in set(members(LIBRARIES["string"])) - {"dump", "gmatch"}:
        agree(f"string.{name}", *arguments)


def test_huge_results():
    agree("string.rep", "x", 1e12)
    agree("string.rep", "", 2**30, "ab")
    agree("string.rep", "ab", -(2**63), "c")
    agree("string.byte", "x" * 1_000_000, 1, -1)


@pytest.mark.parametrize(
    "event", ["add", "sub", "mul", "mod", "pow", "div", "idiv", "unm"]
)
def test_arithmetic(event):
    ours = STATE.type_metatables["string"][f"__{event}"]
    real = LUA.eval(f"getmetatable('').__{event}")
    operands = ["7", " 0x10 ", "2.5", "0", "x", "", 3, None, True]
    for count in range(3):
        for arguments in itertools.product(operands, repeat=count):
            assert_same(our_call(ours, *arguments), real_call(real, *arguments))


def test_arithmetic_defers_to_the_other_operand():
    other = new_table()
    set_metatable(other, new_table(__add=lambda left, right: (left + "!", 2)))
    assert our_call(STATE.type_metatables["string"]["__add"], "1", other)[1:] == ["1!"]
