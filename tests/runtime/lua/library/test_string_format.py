"""`string.format` gives what real Lua's gives."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library_oracle import (
    agree,
    floats,
    fuzz,
    integers,
    new_state,
    oddities,
    running,
    texts,
)

from intopy.runtime.lua.stdlib import string
from intopy.runtime.lua.tables.constructors import new_table

strings = texts(*'ab1"\\\n\r\0\x7f\xff-', "nan", "x" * 60, max_size=4)
values = integers | floats | strings | oddities


def conversions(letters, flags):
    return st.builds(
        "%{}{}{}{}".format,
        texts(*flags, max_size=3),
        st.sampled_from(["", "", "1", "8", "30", "99"]),
        st.sampled_from(["", "", "", ".", ".0", ".1", ".3", ".12", ".14", ".99"]),
        st.sampled_from(letters),
    )


fitting = st.one_of(
    st.tuples(conversions("di", "-+ 0"), integers),
    st.tuples(conversions("uoxXc", "-#0"), integers),
    st.tuples(conversions("eEfgG", "-+ #0"), floats | integers),
    st.tuples(conversions("aA", "-+ #0"), floats),
    st.tuples(conversions("s", "-"), values),
    st.tuples(st.sampled_from(["%q", "%s", "%d", "%x", "%c", "%g"]), values),
)


@fuzz(1000)
@given(st.lists(fitting, min_size=1, max_size=3), texts("%%", " ", "-", max_size=2))
def test_conversions(pairs, separator):
    text = separator.join(conversion for conversion, _ in pairs)
    agree("string.format", text, *[value for _, value in pairs])


@fuzz(400)
@given(texts(*"%%%%-+ #019.dsqcfaxuFl*(\0", "0" * 10), st.lists(values, max_size=3))
def test_any_format(text, arguments):
    agree("string.format", text, *arguments)


@pytest.mark.parametrize("count", range(18, 23))
def test_longest_conversion(count):
    agree("string.format", f"%{'0' * count}d", 1)


def test_pointers():
    agree("string.format", "%p|%10p|%-10p|", 1, None, True)
    first, second = new_table(), new_table()
    assert string.format("%p", first) != string.format("%p", second)
    assert string.format("%p", "ab" * len("ab")) == string.format("%p", "abab")


@pytest.mark.parametrize(("kind", "value"), [("string", "a"), ("number", 1)])
def test_tostring_of_a_basic_type(kind, value):
    with running(new_state()) as state:
        metatable = state.type_metatables.setdefault(kind, new_table())
        metatable["__tostring"] = lambda *_: "other"
        assert string.format("%s", value) == "other"
