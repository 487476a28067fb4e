"""Patterns give what real Lua's give, on both engines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library_oracle import (
    LUA,
    agree,
    assert_same,
    both,
    fuzz,
    our_call,
    positions,
    real_call,
    texts,
)

from intopy.runtime.lua.core.values import false, true
from intopy.runtime.lua.operations.loops import iterate, iterate_rows
from intopy.runtime.lua.patterns import cache as pattern_cache
from intopy.runtime.lua.patterns.pattern import Pattern
from intopy.runtime.lua.stdlib import string
from intopy.runtime.lua.tables.constructors import new_table

subjects = texts(*"aaabb1 ()^-]%\\\0\n\xe9", "ab", "(a)", max_size=12)
singles = st.sampled_from(
    [*"aab. \0\xe9\\", "%a", "%A", "%d", "%s", "%S", "%w", "%p", "%z", "%(", "%-", "%%"]
) | texts(*"ab^-]\0\\", "%a", "%S", "%]", "a-z", max_size=3).map("[{}]".format)
items = st.builds(str.__add__, singles, st.sampled_from(["", "", *"*+-?"]))
extras = st.sampled_from(
    ["()", "%1", "%2", "%b()", "%baa", "%f[%w]", "%f[%W]", "%f[%z]", "%f[^\0]"]
)
sequences = st.recursive(
    st.lists(items | items | extras, max_size=3).map("".join),
    lambda inner: st.lists(inner | inner.map("({})".format), max_size=3).map("".join),
    max_leaves=3,
)
patterns = st.one_of(
    sequences,
    st.builds("{}{}{}".format, texts("^", max_size=1), sequences, texts("$")),
    texts(*"ab()[]%^$*+-?.f01", "%b", "%f", max_size=6),
)
templates = texts(*"x\\%{}", "%0", "%1", "%2", "%%", "\\1", "%s", max_size=3)

CALLBACK = LUA.eval("""function(...)
  local first = ...
  if first == "a" then return false elseif first == "b" then return 1.5, 2
  elseif first == "1" then return {} elseif first == "" then return end
  return "<" .. table.concat({...}, ",") .. ">"
end""")
TABLE = LUA.eval("{'first', a = 'A', b = false, ab = 7, [' '] = true}")


def callback(*captures):
    special = {"a": false, "b": (1.5, 2), "1": new_table(), "": ()}
    return special.get(captures[0], f"<{','.join(map(str, captures))}>")


def prepare(pattern, is_compiled):
    """A pattern that is plain text takes another path until it has been compiled."""
    pattern_cache._patterns.clear()
    if is_compiled:
        pattern_cache.compile_pattern(pattern)


@fuzz(1000)
@given(subjects, patterns, st.none() | positions, st.booleans())
def test_searches(subject, pattern, start, is_compiled):
    prepare(pattern, is_compiled)
    agree("string.find", subject, pattern, start)
    agree("string.find", subject, pattern, start, True)
    agree("string.match", subject, pattern, start)
    ours, real = both("string.gmatch", subject, pattern, start)
    for _ in range(len(subject) + 3):
        assert_same(our_call(ours[1]), real_call(real[1]))


@fuzz(1000)
@given(subjects, patterns, templates, st.none() | st.integers(-1, 3), st.booleans())
def test_replacements(subject, pattern, template, limit, is_compiled):
    prepare(pattern, is_compiled)
    agree("string.gsub", subject, pattern, template, limit)
    table = new_table("first", a="A", b=false, ab=7)
    table[" "] = true
    for ours, real in (callback, CALLBACK), (table, TABLE):
        assert_same(
            our_call(string.gsub, subject, pattern, ours, limit),
            real_call(LUA.eval("string.gsub"), subject, pattern, real, limit),
        )


@pytest.mark.parametrize("before", ["", "^", "%s*", "(.-)", "(%a)%1", "%f[%w]", "^b?"])
@pytest.mark.parametrize(
    "after", ["", "$", "%$", "%%$", "?", "(%a*)()", "%d", "[", ")"]
)
def test_literal_text_among_other_items(before, after):
    for text in "a", "aa", "%(a%)", "a]", "b%-", "\xe9%\xe9":
        pattern = before + text + after
        prepare(pattern, is_compiled=False)
        plain = text.replace("%", "")
        for subject in plain, f"bb{plain}$ {plain}a{plain}%", "b", f" {plain}1" * 9:
            for start in 1, 3, len(subject) + 1:
                agree("string.find", subject, pattern, start)
            agree("string.gsub", subject, pattern, "<%0%1>")
            agree("string.gsub", subject, pattern, "\\", 2)


@pytest.mark.parametrize(
    "pattern",
    ["%b()", "(%b())(%b[])", ".-(%b())x", "^%s?%b()()", "a*%b||", "(.)%b()%1"],
)
def test_balances_with_and_without_nesting(pattern):
    for subject in "(a)[b]", "((a))[[b]]x", "(a(b)x (c)x", " (a)[b[]", "a|(|b|", "x()x":
        for start in 1, 2:
            agree("string.find", subject, pattern, start)
        agree("string.gsub", subject, pattern, "<%1>")


@pytest.mark.parametrize("repeat", "*+-?")
@pytest.mark.parametrize("single", [".", "a", "%S"])
def test_a_repeat_before_each_kind_of_item(single, repeat):
    endings = ["", "$", "a", "b", " *$", "(.*)$", "b?a", "b-$", "%1", "%f[b]", "() +"]
    for ending in endings:
        for subject in "", "  ", "aab", " aa b  ", "baba", "aaaa":
            for is_compiled in False, True:
                prepare(pattern := f"({single}{repeat}){ending}", is_compiled)
                agree("string.find", subject, pattern)


@pytest.mark.parametrize("pattern", ["(.)=", "<(.)(.)", "(.)(=)(.)", "((.)(=))(.)"])
@pytest.mark.parametrize("limit", [None, 1, 2])
def test_a_match_that_is_kept_is_kept_whole(pattern, limit):
    subject = "<x=y <a=b <z=w <a=c"
    assert_same(
        our_call(string.gsub, subject, pattern, callback, limit),
        real_call(LUA.eval("string.gsub"), subject, pattern, CALLBACK, limit),
    )
    for template in "%1%%%1", "%0\\%1", "%%1":
        agree("string.gsub", subject, pattern, template, limit)


@fuzz(400)
@given(subjects, patterns)
def test_counting_matcher(subject, pattern):
    def match():
        compiled = Pattern(pattern, charge=lambda steps: None)
        found = compiled.search(subject, 0)
        return found and compiled.captures(found)

    assert_same(our_call(match), real_call(LUA.eval("string.match"), subject, pattern))


def test_a_charge_stops_a_long_match():
    spent = []

    def charge(steps):
        spent.append(steps)
        if len(spent) > 1000:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        Pattern("a*" * 20 + "b", charge).search("a" * 100, 0)


@pytest.mark.parametrize("letter", "acdglpsuwxzACDGLPSUWXZe\xc0")
def test_classes(letter):
    every_byte = "".join(map(chr, range(256)))
    for pattern in f"%{letter}", f"[^%{letter}_]", f"%f[%{letter}]":
        agree("string.gsub", every_byte, pattern, "<>")


@pytest.mark.parametrize("count", [32, 33, 198, 199, 200, 201])
@pytest.mark.parametrize("item", ["a?", "b?", "a-", ".-a", "a*b", "()", "(a)"])
def test_limits(item, count):
    for subject in "a" * count, "ab" * count:
        if item not in ("a?", ".-a") or "b" not in subject:
            agree("string.find", subject, "^" + item * count)


def test_loops_share_their_place_with_the_iterator():
    step = string.gmatch("a b c d", "%a")
    turns = iterate(step)
    assert [next(turns), step(), *turns, step()] == ["a", "b", "c", "d", ()]


def test_loops_adjust_the_number_of_captures():
    def pairs():
        return string.gmatch("a=1 b=2", "(%a)=(%d)")

    assert list(iterate(pairs())) == ["a", "b"]
    assert list(iterate_rows(2, pairs())) == [("a", "1"), ("b", "2")]
    assert list(iterate_rows(3, pairs())) == [("a", "1", None), ("b", "2", None)]
    assert list(iterate_rows(2, string.gmatch("ab", "ab"))) == [("ab", None)]


def test_a_callback_may_use_the_same_pattern():
    def nested(word):
        return word[0].upper() + string.gsub(word[1:], "%a+", nested)[0]

    assert string.gsub("ab cde", "%a+", nested) == ("AB CDE", 2)
