import gc

import pytest
from library_oracle import running

from intopy.runtime.lua import LuaError, false, new_table, true
from intopy.runtime.lua.collector.pacing import finalize_all
from intopy.runtime.lua.core.state import State
from intopy.runtime.lua.library.garbage_collection import collectgarbage
from intopy.runtime.lua.library.system import file_methods
from intopy.runtime.lua.startup.opening import open_state
from intopy.runtime.lua.stdlib import coroutine, io, setmetatable
from intopy.runtime.lua.tables.traversal import raw_next, raw_pairs


@pytest.fixture(autouse=True, scope="module")
def no_earlier_states():
    gc.collect()


@pytest.fixture(autouse=True)
def state():
    # What the other tests have left need not be looked at in each cycle.
    gc.freeze()
    with running(open_state(State())) as opened:
        opened.classes.declare_fields(["x", "__mode"])
        yield opened
        finalize_all()
    gc.unfreeze()


def weak(mode, *items):
    return setmetatable(new_table(*items), new_table(__mode=mode))


def finalized_by(finalizer, *items):
    return setmetatable(new_table(*items), new_table(__gc=finalizer))


def values(table):
    return [value for _, value in raw_pairs(table)]


def new_function():
    return lambda *_: None


MAKERS = [new_table, new_function, lambda: coroutine.create(new_function())]


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize(
    "mode, left", [("k", "2 v 1 s"), ("v", "k 1 s"), ("kv", "1 s"), ("", "2 k v 1 s")]
)
def test_only_weak_references_to_dead_objects_go(make, mode, left):
    kept = make()
    table = weak(mode, "one", make())
    table[make()] = "k"
    table["v"] = make()
    table[kept] = kept
    table["s"] = true
    collectgarbage()
    names = [
        "1" if key is kept else str(key) if isinstance(key, int | str) else value
        for key, value in raw_pairs(table)
    ]
    assert names == ["1", *left.split()]


@pytest.mark.parametrize("make", MAKERS[:2])
def test_ephemerons(make):
    table, last = weak("k"), None
    for _ in range(100):
        key = make()
        table[key] = new_table(key, last)
        last = key
    collectgarbage()
    assert len(values(table)) == 100
    key = last = None
    collectgarbage()
    assert values(table) == []


def test_mode_may_come_and_go():
    metatable = new_table()
    table = setmetatable(new_table(new_table()), metatable)
    metatable["__mode"] = "v"
    collectgarbage()
    assert table[1] is None
    metatable["__mode"] = None
    table[1] = new_table()
    collectgarbage()
    assert table[1] is not None


def test_next_keeps_its_place_through_cycles():
    keys = [new_table() for _ in range(6)]
    table = weak("k")
    for number in range(6):
        table[keys[number]] = number
    seen, key = [], None
    while entry := raw_next(table, key):
        key, number = entry
        seen.append(number)
        keys[number + 1] = table[key] = None
        collectgarbage()
    assert seen == [0, 2, 4]


def test_a_class_forgets_what_a_weak_ancestor_loses():
    parent = weak("v")
    parent.x = new_table()
    metatable = new_table(__index=parent)
    instances = [setmetatable(new_table(), metatable) for _ in range(10)]
    assert instances[-1].x is not None
    collectgarbage()
    assert instances[-1].x is None


def test_finalizers_run_once_from_the_last_to_the_first():
    order = []
    kept = [finalized_by(lambda it: order.append(it[1]), name) for name in "abcde"]
    del kept[1:4]
    collectgarbage()
    collectgarbage()
    assert order == ["d", "c", "b"]
    finalize_all()
    assert order == ["d", "c", "b", "e", "a"]


def test_a_finalizer_finds_its_object_as_a_key_but_not_as_a_value():
    keys, items, seen = weak("k"), weak("v"), []
    doomed = finalized_by(lambda it: seen.append((keys[it][1], items[1])))
    keys[doomed], items[1] = new_table("private"), doomed
    del doomed
    collectgarbage()
    assert seen == [("private", None)]
    assert len(values(keys)) == 1
    collectgarbage()
    assert values(keys) == []


def test_what_is_resurrected_still_works():
    saved, base, alive = [], new_table(x=1), new_table()
    metatable = new_table(__index=base, __gc=saved.append)
    for _ in range(10):
        setmetatable(new_table(weak("v", alive, new_table())), metatable)
    del metatable
    collectgarbage()
    base.x = 2
    assert [each.x for each in saved] == [2] * 10
    assert values(saved[0][1]) == [alive]
    del alive
    collectgarbage()
    assert values(saved[0][1]) == []


def test_a_finalizer_can_use_its_file(tmp_path):
    path = tmp_path / "log"
    finalized_by(lambda it: file_methods.write(it[1], "end"), io.open(str(path), "w"))
    collectgarbage()
    assert path.read_text() == "end"


def test_an_error_in_a_finalizer_is_a_warning(state, capsys):
    def fail(table):
        assert collectgarbage("count") is None
        raise LuaError(table[1])

    state.shows_warnings = True
    kept = [finalized_by(fail, 1), finalized_by(fail, "oops")]
    kept.clear()
    collectgarbage()
    assert capsys.readouterr().err == (
        "Lua warning: error in __gc (oops)\n"
        "Lua warning: error in __gc (error object is not a string)\n"
    )


def test_a_loop_that_makes_tables_sees_finalizers_run():
    done = []
    finalized_by(done.append)
    assert any(new_table() and done for _ in range(10**6))


def test_a_loop_that_waits_on_an_entry_ends():
    table = weak("v", new_table())
    assert any(table[1] is None for _ in range(10**6))


def test_an_entry_that_was_just_read_is_still_there():
    table = weak("v", new_table())
    for _ in range(150_000):
        assert table[1] is not None
        assert table[1] is not None


@pytest.mark.parametrize("is_its_own_metatable", [False, True])
def test_a_weak_cache_does_not_grow_for_ever(is_its_own_metatable):
    cache = new_table(__mode="v")
    setmetatable(cache, cache if is_its_own_metatable else new_table(__mode="v"))
    for number in range(60_000):
        cache[-number] = new_function()
    assert len(cache.hash_) < 30_000


def test_stop_holds_back_cycles_that_nobody_asked_for():
    table = weak("v", new_table())
    collectgarbage("stop")
    for _ in range(200_000):
        new_table()
    assert table[1] is not None and collectgarbage("isrunning") is false
    while collectgarbage("step") is false:
        pass
    assert table[1] is None


def test_new_tables_cost_nothing_once_there_is_nothing_to_collect(state):
    finalized_by(new_function())
    collectgarbage()
    for _ in range(2000):
        new_table()
    assert "__init__" not in vars(state.classes.base)


def test_settings_can_be_read_back():
    assert collectgarbage("setpause", 123) == 200
    assert collectgarbage("setpause") == 120
    assert collectgarbage("incremental", 0, 2000) == "generational"
    assert collectgarbage("setstepmul") == 976
    assert collectgarbage("generational") == "incremental"
    with pytest.raises(LuaError, match="invalid option 'all'"):
        collectgarbage("all")
