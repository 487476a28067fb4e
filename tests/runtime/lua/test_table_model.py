"""Tables, by every path that generated code takes, against plain dicts."""

import random
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intopy.runtime.lua import LuaError, Table, append, false, length, new_table, true
from intopy.runtime.lua.core.state import DEFAULT_STATE
from intopy.runtime.lua.metatables.classes import Dynamic
from intopy.runtime.lua.metatables.metatable_cache import MetatableCache
from intopy.runtime.lua.metatables.setting import set_metatable
from intopy.runtime.lua.tables.constructors import keyed_table
from intopy.runtime.lua.tables.raw import raw_get, raw_length, raw_set
from intopy.runtime.lua.tables.traversal import raw_next, raw_pairs

NAMES = ["x", "y", "items", "__index", "__newindex", "__len", "__mode"]
PLAIN_NAMES = NAMES[:3]
KEYS = [*range(-1, 9), 2.0, 2.5, true, false, "size_", "__class__", *PLAIN_NAMES]
TABLE_COUNT = 5
DEFAULT_STATE.classes.declare_fields(NAMES)


def function_value(*_):
    return "called"


def index_function(table, key):
    return "fallback"


def length_function(*_):
    return 42


VALUES = [None, None, None, 0, 1, 1.5, "", "text", false, true, function_value]


class Loop(Exception):
    pass


class World:
    """A few tables that are each other's metatables and ancestors, and their model."""

    def __init__(self, choices):
        self.choices = choices
        self.tables = [new_table() for _ in range(TABLE_COUNT)]
        self.contents = {table: {} for table in self.tables}
        self.metatables = dict.fromkeys(self.tables)

    def event(self, table, name):
        metatable = self.metatables[table]
        return None if metatable is None else self.contents[metatable].get(name)

    def expected(self, table, key):
        for _ in range(TABLE_COUNT + 1):
            handler = self.event(table, "__index")
            if key in self.contents[table] or handler is None:
                return self.contents[table].get(key)
            if handler is index_function:
                return "fallback"
            table = handler
        raise Loop

    def holder(self, table, key):
        for _ in range(TABLE_COUNT + 1):
            handler = self.event(table, "__newindex")
            if key in self.contents[table] or handler is None:
                return table
            table = handler
        raise Loop

    def record(self, table, key, value):
        self.contents[table][key] = value
        if value is None:
            del self.contents[table][key]

    def store(self, table, key, value):
        try:
            self.record(self.holder(table, key), key, value)
        except Loop:
            return
        is_direct = value is not None and self.choices.random() < 0.7
        if is_direct and key in NAMES:
            setattr(table, key, value)
        elif is_direct and type(key) is int and 0 < key <= table.size_:
            table.array_[key] = value
        else:
            table[key] = value

    def step(self):
        pick = self.choices.choice
        table, other = pick(self.tables), pick([None, *self.tables])
        match self.choices.randrange(14):
            case 0 | 1 | 2:
                self.store(table, pick(KEYS), pick(VALUES))
            case 3 | 4:
                self.store(table, pick(PLAIN_NAMES), pick([*VALUES, other]))
            case 5:
                key, value = pick(KEYS), pick(VALUES)
                raw_set(table, key, value)
                self.record(table, key, value)
            case 6:
                set_metatable(table, other)
                self.metatables[table] = other
            case 7:
                self.store(table, "__index", pick([other, other, index_function]))
            case 8:
                events = {"__newindex": other, "__len": length_function, "__mode": "k"}
                name = pick(list(events))
                self.store(table, name, pick([events[name], None, None]))
            case 9 | 10:
                self.append(table)
            case 11:
                self.heat(table)
            case 12:
                self.walk(table)
            case 13:
                self.check(table)

    def append(self, table):
        key = length(table) + 1
        try:
            self.record(self.holder(table, key), key, "last")
        except Loop:
            return
        append(table, "last")

    def heat(self, table):
        try:
            self.expected(table, "absent")
        except Loop:
            return
        for _ in range(200):
            if isinstance(table, Dynamic):
                table["absent"]

    def walk(self, table):
        """Visits each key once, whatever is cleared or changed on the way."""
        contents = self.contents[table]
        waiting = set(contents)
        uses_next = self.choices.random() < 0.5
        for key, value in by_next(table) if uses_next else raw_pairs(table):
            assert value is contents[key]
            waiting.remove(key)
            victim = self.choices.choice([key, key, self.choices.choice([*contents])])
            if self.choices.random() < 0.4 and victim not in NAMES[3:]:
                new = self.choices.choice([None, None, "changed"])
                table[victim] = new
                self.record(table, victim, new)
                if new is None:
                    waiting.discard(victim)
            if not uses_next and self.choices.random() < 0.2:
                following = raw_next(table, key)
                assert following is None or following[0] in contents
        assert not waiting

    def check(self, table):
        contents = self.contents[table]
        for key in [*KEYS, *NAMES]:
            try:
                expected = self.expected(table, key)
            except Loop:
                continue
            # Attributes and the direct paths go first, as a subscript may repair.
            if key in NAMES:
                assert getattr(table, key) is expected
            if type(key) is int and 0 < key <= table.size_:
                assert table.array_[key] is expected
            if table.hash_.get(key) is not None:
                assert table.hash_[key] is expected
            if self.choices.random() < 0.1:
                assert table[key] is expected
                assert raw_get(table, key) is contents.get(key)
        border = raw_length(table)
        assert border == 0 or border in contents
        assert border + 1 not in contents
        assert length(table) == (42 if self.event(table, "__len") else border)
        assert table.size_ in (0, length(table))


def by_next(table):
    entry = raw_next(table, None)
    while entry is not None:
        yield entry
        entry = raw_next(table, entry[0])


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 2**32), steps=st.integers(100, 400))
def test_tables_behave_as_their_model(seed, steps):
    world = World(random.Random(seed))
    for _ in range(steps):
        world.step()
    for table in world.tables:
        world.check(table)
        assert dict(raw_pairs(table)) == dict(by_next(table)) == world.contents[table]


def hot_instance(metatable):
    for _ in range(10):
        set_metatable(table := new_table(), metatable)
    assert not isinstance(table, Dynamic)
    return table


def test_a_hot_class_follows_a_field_that_keeps_changing():
    base = new_table()
    middle = new_table()
    set_metatable(middle, new_table(__index=base))
    instance = hot_instance(new_table(__index=middle))
    for count in range(20):
        (base if count % 3 else middle).x = count
        assert instance.x == count
        middle["x"] = None
    base["x"] = None
    assert instance.x is None


@pytest.mark.parametrize("walk", [raw_pairs, by_next])
@pytest.mark.parametrize("size", [7, 8, 9, 64, 65, 300, 5000])
def test_a_walk_may_clear_keys_behind_and_ahead(walk, size):
    table = keyed_table(*((f"key {number}", number) for number in range(size)))
    seen = []
    for key, number in walk(table):
        seen.append(number)
        table[key] = table[f"key {number + 1}"] = None
    assert seen == list(range(0, size, 2))
    assert raw_next(table, None) is None


def test_a_walk_that_stops_early_copies_few_keys():
    table = keyed_table(*((f"key {number}", number) for number in range(5000)))
    walk = raw_pairs(table)

    assert [next(walk)[1] for _ in range(20)] == list(range(20))
    assert len(table.cursor_) < 100


@pytest.mark.parametrize("walk", [raw_pairs, by_next])
def test_a_walk_finds_each_item_among_many_holes(walk):
    kept = [1, 63, 64, 128, 191, 193, 700, 1024]
    table = new_table(*range(1, 1025))
    for key in set(range(1, 1025)) - set(kept):
        table[key] = None
    seen = []
    for key, _ in walk(table):
        seen.append(key)
        table[key] = None

    assert seen == kept


@pytest.mark.parametrize("event", ["__index", "__lt"])
def test_a_metatable_that_keeps_changing_is_seldom_copied(event, monkeypatch):
    parents = [new_table(x=n, **{f"m{i}": i for i in range(50)}) for n in range(2)]
    metatable = new_table(__index=parents[0])
    instance = hot_instance(metatable)
    copied, copy_field = [], MetatableCache.copy_field
    monkeypatch.setattr(
        MetatableCache,
        "copy_field",
        lambda *both: (copied.append(1), copy_field(*both)),
    )
    for iteration in range(1000):
        is_index = event == "__index"
        metatable[event] = parents[iteration % 2] if is_index else lambda *_: None
        assert instance.x == (iteration % 2 if is_index else 0)

    assert len(copied) < 2000
    assert {instance.x for _ in range(100)} == {int(is_index)}
    assert "x" in vars(type(instance))


def test_a_queue_does_not_grow():
    queue = new_table()
    for last in range(1, 5000):
        queue[last] = last
        queue[last - 10] = None
    assert sorted(dict(raw_pairs(queue))) == list(range(4990, 5000))
    assert len(queue.array_) < 100


@pytest.mark.parametrize("has_metatable", [False, True])
@pytest.mark.parametrize("first", [1, 2])
@pytest.mark.parametrize("walk", [raw_pairs, by_next])
def test_keys_that_come_and_go_beside_a_lasting_one(walk, first, has_metatable):
    table = new_table(name="entities")
    set_metatable(table, new_table() if has_metatable else None)
    for last in range(first, 3000):
        table[last] = last
        for key, _ in walk(table):
            if key == last - 70 > first:
                table[key] = None
    keys = [key for key, _ in walk(table)]

    assert len(keys) == 72 and set(keys) == {"name", first, *range(2930, 3000)}
    assert [table[first], table[first + 1], table[2999]] == [first, None, 2999]
    assert len(table.array_) < 1000


def test_a_sieve_is_an_array_however_many_holes_it_gets():
    sieve = new_table()
    for number in range(2, 1000):
        sieve[number] = true
    for number in range(2, 32):
        for multiple in range(number * number, 1000, number):
            sieve[multiple] = None

    assert [key for key, _ in raw_pairs(sieve)][:5] == [2, 3, 5, 7, 11]
    assert len(dict(by_next(sieve))) == 168
    assert sieve.size_ == 997 and not sieve.hash_


@pytest.mark.parametrize("key", [None, float("nan")])
def test_nil_and_nan_are_not_keys(key):
    with pytest.raises(LuaError, match="table index is (nil|NaN)"):
        new_table()[key] = 1
    assert new_table(1)[key] is None


def test_next_rejects_a_key_that_was_never_there():
    with pytest.raises(LuaError, match="invalid key to 'next'"):
        raw_next(new_table(10, 20), 3)


def test_eq_gets_its_operands_in_order_whatever_their_classes():
    calls = []

    def equals(left, right):
        calls.append((id(left), id(right)))
        return 0

    cold, watched = new_table(), new_table()
    set_metatable(cold, new_table(__eq=equals))
    set_metatable(watched, new_table(__eq=equals))
    set_metatable(new_table(), watched)
    tables = [cold, watched, hot_instance(new_table(__eq=equals)), new_table()]
    for left in tables:
        for right in tables:
            calls.clear()
            assert isinstance(left, Table) and left == right
            assert calls == ([] if left is right else [(id(left), id(right))])
    assert new_table() != new_table() and cold != 1


def test_next_goes_on_from_a_cleared_item_that_was_once_in_the_hash():
    table = keyed_table(("x", "field"), (2, "second"))
    assert len(list(by_next(table))) == 2
    table[1] = "first"
    seen = []
    for key, value in by_next(table):
        seen.append(value)
        table[key] = None
    assert seen == ["first", "second", "field"]


def test_next_goes_on_from_a_long_string_without_keeping_it():
    key = "long" * 1000 + str(id(true))
    references = sys.getrefcount(key)
    table = keyed_table((key, 1), ("x", 2))
    raw_next(table, None)
    table[key] = None
    assert sys.getrefcount(key) == references
    assert raw_next(table, key) == ("x", 2)
