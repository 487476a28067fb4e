import math
import random
import struct

import pytest
from lupa.lua54 import LuaRuntime

from intopy.runtime.typed_lua.numerals import format_number, parse_number

LUA = LuaRuntime(encoding="latin-1").globals()

NUMERALS = """0 -0 -0.0 +1 1. .5 . 1e 1e+ 1E-2 1e999 -1e999 0x 0x. 0x.8 0x1p 0x1P-2 -0x1
0x1p99999 -0x1p99999 0x1p-99999 0xffffffffffffffff 0x1ffffffffffffffff 0x-1 --1 +-1
-0x8000000000000000 9223372036854775807 9223372036854775808 -9223372036854775808
-9223372036854775809 inf nan infinity 0xinf 1_0 0x1_0 1f 0b1 \xb2 1\0"""
SPACED = ["", " ", " 1 ", "\t\n\v\f\r1\r", "\x1c1", "\xa01", "1\x85", "1 1", "- 1"]
LONG = ["9" * 5000, "0" * 5000 + "7", "0x" + "f" * 5000, "0." + "3" * 5000]
LONG += ["0x1p" + "9" * 5000, "0x1p-" + "9" * 5000, "0x." + "0" * 300 + "1p1204"]


@pytest.mark.parametrize(
    "text", NUMERALS.split() + SPACED + LONG, ids=lambda text: ascii(text[:24])
)
def test_parse_number(text):
    assert repr(parse_number(text)) == repr(LUA.tonumber(text))


def test_other_scripts_digits_are_refused():
    assert parse_number("١٢") is None


def test_random_text():
    generator = random.Random(0)
    pieces = [*"0011999..eEpP+- afx_n", "0x", "0x"]
    for _ in range(20_000):
        text = "".join(generator.choices(pieces, k=generator.randrange(1, 7)))
        assert repr(parse_number(text)) == repr(LUA.tonumber(text)), text


def test_format_number():
    generator = random.Random(0)
    numbers = [0, -(2**63), 0.0, -0.0, 1e14, 1e15, 1e13 + 0.5, 0.1, 1e-5, 2.0**63]
    numbers += [math.inf, -math.inf, 100.0, 99999999999999.9]
    numbers += struct.unpack("500d", generator.randbytes(4000))
    for number in numbers:
        assert math.isnan(number) or format_number(number) == LUA.tostring(number)


def test_nan_shows_its_sign():
    assert format_number(math.copysign(math.nan, 1)) == "nan"
    assert format_number(math.copysign(math.nan, -1)) == "-nan"
