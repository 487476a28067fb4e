"""The `utf8` library agrees with real Lua's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library_oracle import (
    LUA,
    agree,
    assert_same,
    both,
    fuzz,
    oddities,
    our_call,
    positions,
    real_call,
    texts,
)

from intopy.runtime.lua.stdlib import utf8

CODES = [
    limit + step
    for limit in (1, 0x80, 0x800, 0xD800, 0xE000, 2**16, 0x110000, 2**21, 2**26)
    for step in (-1, 0)
] + [2**31 - 1]
SEQUENCES = [LUA.eval(f"utf8.char({code})").decode("latin-1") for code in CODES]
BROKEN = [*"\x80\xbf\xc2\xe0\xf4\xfe\xff", "\xc0\x80", "\xe0\x9f\xbf", "\xfe\x80" * 3]
subjects = texts(*"abc") | texts(*SEQUENCES) | texts(*SEQUENCES, *BROKEN, max_size=4)


def test_charpattern():
    assert_same([utf8.charpattern], [LUA.eval("utf8.charpattern")])


@fuzz(100)
@given(st.lists(st.sampled_from(CODES) | st.integers(-1, 2**31), max_size=4))
def test_char(codes):
    agree("utf8.char", *codes)


@fuzz(600)
@given(subjects, positions, positions, st.booleans())
def test_decoding(subject, first, last, lax):
    for name in "utf8.len", "utf8.codepoint":
        agree(name, subject, first, last, lax)
        agree(name, subject, 1, -1, lax)
    agree("utf8.offset", subject, first, last)
    agree("utf8.offset", subject, first)
    ours, real = both("utf8.codes", subject, lax)
    assert_same(ours[:1] + ours[2:], real[:1] + real[2:])
    if not ours[0]:
        assert_same(ours, real)
        return
    for control in [first, *range(len(subject) + 1)]:
        assert_same(
            our_call(ours[1], subject, control), real_call(real[1], subject, control)
        )


@pytest.mark.parametrize("ending", ["", "\xff", "\xe2\x82", "\xed\xa0\x80a"])
def test_long_text(ending):
    for lax in False, True:
        agree("utf8.len", "\xe2\x82\xac" * 5000 + ending, 1, -1, lax)


@fuzz(100)
@given(st.lists(oddities | st.integers(-2, 3), max_size=4))
def test_any_arguments(arguments):
    for name in "char", "len", "codepoint", "offset":
        agree(f"utf8.{name}", *arguments)
