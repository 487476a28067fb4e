"""`string.pack` and its kin give what real Lua's give."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library_oracle import agree, floats, fuzz, integers, oddities, positions, texts

data = texts(*"\0\0\0\1\2a\x7f\x80\xff", "\0" * 7, "\xff" * 7, max_size=14)
small = st.integers(-2, 130)
whole = [*"bBhHiIlLjJT", "i1", "I3", "i7", "i8", "I9", "i16", "I16"]
settings = [*"<>= x", "!", "!2", "!4", "!3", "!16", "Xi8", "Xh", "Xi3"]
textual = ["z", "s", "s1", "s3", "s16", "c0", "c3"]
mistakes = [*"Xcy\0", "i0", "i17", "!0", "!17"]
fields = st.one_of(
    st.tuples(st.sampled_from(whole), st.tuples(small | integers)),
    st.tuples(st.sampled_from("fdn"), st.tuples(floats | integers)),
    st.tuples(st.sampled_from(textual), st.tuples(texts(*"abc\0\xff", max_size=4))),
    st.tuples(st.sampled_from(settings), st.just(())),
)


@fuzz(600)
@given(st.lists(fields, max_size=5))
def test_round_trips(chosen):
    layout = "".join(option for option, _ in chosen)
    values = [value for _, values in chosen for value in values]
    succeeded, packed = agree("string.pack", layout, *values)
    agree("string.packsize", layout)
    if succeeded:
        agree("string.unpack", layout, packed)


@fuzz(500)
@given(
    texts(*whole, *"fdn", *settings, *textual, *mistakes, max_size=4),
    st.lists(small | oddities, max_size=4),
    data,
    st.none() | positions,
)
def test_any_layout(layout, values, packed, start):
    agree("string.pack", layout, *values)
    agree("string.packsize", layout)
    agree("string.unpack", layout, packed, start)


@pytest.mark.parametrize(
    "layout", ["c2147483639", "c2147483640", "c268435456" * 8, "i" + "9" * 30]
)
def test_large_sizes(layout):
    agree("string.packsize", layout)
    agree("string.unpack", layout, "")
