import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library_oracle import LUA, assert_same, fuzz
from whole_state import agree, ours, real

from intopy.runtime.lua import boolean, false, new_table, true
from intopy.runtime.lua.metatables.setting import set_metatable
from intopy.runtime.lua.tables.traversal import raw_pairs

ITEMS = st.sampled_from([1, 2, 3, 2.5, 2.0, "a", "b", "10"])
PLACES = st.integers(-1, 9) | st.sampled_from([None, 2.0, "3", 1.5, "x"])
CALLS = st.one_of(
    st.tuples(st.just("insert"), ITEMS),
    st.tuples(st.just("insert"), PLACES, ITEMS),
    st.tuples(st.just("remove")),
    st.tuples(st.just("remove"), PLACES),
    st.tuples(st.just("concat"), st.sampled_from([None, ", ", 1.5]), PLACES, PLACES),
    st.tuples(st.just("unpack"), PLACES, PLACES),
    st.tuples(st.just("sort")),
)
REAL_PROXY = LUA.eval("""function(t) return setmetatable({}, {
    __index = t, __newindex = t, __len = function() return #t end}) end""")


def real_table(items):
    return LUA.table(*(x.encode() if isinstance(x, str) else x for x in items))


def assert_same_contents(table, reference):
    assert {key for key, _ in raw_pairs(table)} == set(reference.keys())
    assert_same([table[key] for key in reference], list(reference.values()))


def wrapped_as(table, reference, kind):
    if kind == "proxy":
        proxy = new_table()
        events = new_table(__index=table, __newindex=table)
        events["__len"] = lambda *_: len(table.array_) - 1
        set_metatable(proxy, events)
        return proxy, REAL_PROXY(reference)
    if kind != "plain":
        metatable = new_table(__index=new_table())
        for _ in range(10 if kind == "hot" else 0):
            set_metatable(new_table(), metatable)
        set_metatable(table, metatable)
    return table, reference


KINDS = st.sampled_from(["plain", "plain", "cold", "hot", "proxy"])


@fuzz(300)
@given(st.lists(ITEMS, max_size=7), KINDS, st.lists(CALLS, max_size=8))
def test_sequences_change_as_in_lua(items, kind, calls):
    table, reference = new_table(*items), real_table(items)
    subject, real_subject = wrapped_as(table, reference, kind)
    for name, *arguments in calls:
        assert_same(
            ours(f"table.{name}", subject, *arguments),
            real(f"table.{name}", real_subject, *arguments),
        )
        assert_same_contents(table, reference)
        assert table.size_ in (0, len(reference))


@fuzz(300)
@given(
    st.lists(ITEMS | st.none(), max_size=7),
    KINDS,
    st.tuples(*[st.integers(-1, 9)] * 3),
    st.none() | st.dictionaries(st.integers(1, 9), st.integers(20, 30)),
)
def test_move(items, kind, span, other):
    table, reference = new_table(*items), real_table(items)
    source, real_source = wrapped_as(table, reference, kind)
    target = real_target = None
    if other is not None:
        table = target = new_table()
        reference = real_target = LUA.table_from(other)
        for key, value in other.items():
            target[key] = value
    assert ours("table.move", source, *span, target) == [True, target or source]
    real("table.move", real_source, *span, real_target)
    assert_same_contents(table, reference)


def test_insert_joins_up_with_keys_beyond_the_end():
    table = new_table(1, 2)
    table[4] = 4
    ours("table.insert", table, 1, 0)
    assert ours("table.concat", table) == [True, "0124"]


def test_pack_counts_nils():
    _, table = ours("table.pack", None, 2, None)
    assert dict(raw_pairs(table)) == {2: 2, "n": 3}


@pytest.mark.parametrize(
    "call",
    [
        *[(name,) for name in ("insert", "remove", "concat", "unpack", "sort", "move")],
        ("insert", "text", 1),
        ("move", 1, 2, 3, 4),
        ("unpack", "text"),
        ("unpack", "text", 1, 2**40),
    ],
)
def test_what_is_not_a_table(call):
    agree(f"table.{call[0]}", *call[1:])


@pytest.mark.parametrize(
    "call",
    [
        ("insert",),
        ("insert", 1, 2, 3),
        ("sort", 1),
        ("move", 0, 2**63 - 1, 1),
        ("move", 1, 2, 2**63 - 1),
        ("move", 1, 2, 3, "x"),
        ("unpack", -(2**63), 2**63 - 1),
        ("concat", "", 1, 2**63 - 1),
    ],
)
def test_bad_arguments(call):
    name, arguments = f"table.{call[0]}", call[1:]
    results = ours(name, new_table(1, 2), *arguments)
    assert not results[0]
    assert_same(results, real(name, LUA.table(1, 2), *arguments))


def sort_both(items, verdict):
    """Checks the outcome, the final order and every comparison on the way."""
    seen, real_seen = [], []

    def order(log, left, right):
        log.append((left, right))
        return verdict(left, right, len(log))

    table, reference = new_table(*items), real_table(items)
    wrap = LUA.eval("function(f) return function(a, b) return f(a, b) end end")
    assert_same(
        ours("table.sort", table, lambda *pair: boolean(order(seen, *pair))),
        real("table.sort", reference, wrap(lambda *pair: order(real_seen, *pair))),
    )
    assert seen == real_seen
    assert_same_contents(table, reference)


@pytest.mark.parametrize("size", [*range(12), 50, 101, 250])
def test_sort_compares_and_breaks_ties_as_lua_does(size):
    choices = random.Random(size)
    items = choices.sample(range(size), size)
    sort_both(items, lambda left, right, _: left % 7 < right % 7)
    sort_both(items, lambda left, right, _: left % 3 <= right % 3)
    sort_both(items, lambda *_: True)
    coins = [choices.random() < 0.5 for _ in range(997)]
    sort_both(items, lambda left, right, count: coins[count % 997])


@fuzz(200)
@given(st.lists(st.sampled_from([0, 0.0, -0.0, 1, 1.0, 1.5, 2, float("nan")])))
def test_sort_orders_numbers_that_are_equal_but_not_the_same(items):
    table, reference = new_table(*items), real_table(items)
    assert_same(ours("table.sort", table), real("table.sort", reference))
    assert_same_contents(table, reference)


@pytest.mark.parametrize("yes, no", [(0, None), ("", ()), ((true, 1), (false, 1))])
def test_sort_takes_any_result_as_a_condition(yes, no):
    table = new_table(3, 5, 1, 4, 2, 6)
    ours("table.sort", table, lambda left, right: yes if left > right else no)
    assert table.array_[1:] == [6, 5, 4, 3, 2, 1]


def test_sort_survives_an_order_that_empties_the_table():
    table = new_table(*range(20))

    def order(left, right):
        for key in range(1, 21):
            table[key] = None
        return false

    assert ours("table.sort", table, order) == [True]


def test_sort_recovers_from_lopsided_splits():
    size = 6000
    table = new_table(*range(size // 2), *range(size // 2, 0, -1))
    comparisons = []
    ours("table.sort", table, lambda a, b: comparisons.append(1) or boolean(a < b))
    assert table.array_[1:] == sorted(table.array_[1:])
    assert len(comparisons) < size * 40
