"""What Lua 5.1 and LuaJIT add to the library, confined and under limits."""

import tracemalloc

import pytest

from intopy.lua import LuaError, LuaLimitError, LuaMemoryError, LuaRuntime


@pytest.mark.parametrize("version", ["5.1", "jit"])
def test_a_confined_script_has_the_old_functions_and_no_way_out(version):
    runtime = LuaRuntime(version=version)
    assert runtime.eval("setfenv(loadstring('return x'), {x = unpack({2})})()") == 2
    assert runtime.eval("getfenv(print) == _G and #package.loaders") == 1
    for name in ("io", "loadfile", "dofile", "debug.getfenv", "debug.setfenv"):
        assert runtime.eval(name) is None
    assert "chunk" in runtime.eval("select(2, loadstring('\\27Lua'))")


def test_modules_are_found_in_the_hosts_folders(tmp_path):
    (tmp_path / "old.lua").write_text("module(..., package.seeall) size = #_NAME")
    runtime = LuaRuntime(version="5.1", module_folders=[tmp_path])
    assert runtime.eval("require('old').size, old.size, size") == (3, 3, None)


def test_environments_belong_to_one_runtime():
    first, second = LuaRuntime(version="5.1"), LuaRuntime(version="5.1")
    source = "function get() return x end"
    first.execute(source)
    second.execute(source)
    first.execute("setfenv(get, {x = 1}) setfenv(0, {})")
    assert first.eval("get()") == 1
    assert second.eval("get(), getfenv(0) == _G") == (None, True)


def test_ffi_is_refused_by_name():
    runtime = LuaRuntime(version="jit")
    for _ in range(2):
        with pytest.raises(LuaError, match="module 'ffi' is not available in intopy"):
            runtime.execute("require 'ffi'")


FILLED = "local t = {} for i = 1, 2000 do t[-i] = i t[i] = i end for _ = 1, 2000 do "


@pytest.mark.parametrize(
    "work",
    [
        "table.maxn(t)",
        "table.foreach(t, getmetatable)",
        "table.foreachi(t, getmetatable)",
        "table.insert({}, -1e9, 1)",
        "unpack(t)",
        "module(('a.'):rep(2000))",
        "loadstring(('x = 1 '):rep(100))",
        "string.gfind(('a'):rep(900), 'a-a-b')()",
    ],
)
def test_a_limit_on_steps_counts_the_work_inside(work):
    runtime = LuaRuntime(version="5.1", max_steps=40_000)
    with pytest.raises(LuaLimitError):
        runtime.execute(f"local module = module {FILLED} {work} end")


@pytest.mark.parametrize("made", ["newproxy(true)", "('%q'):format(text)"])
def test_a_limit_on_memory_counts_what_they_make(made):
    runtime = LuaRuntime(version="5.1", max_memory=500_000)
    with pytest.raises(LuaLimitError):
        runtime.execute(
            f"local t, text = {{}}, ('\\0'):rep(99) for i = 1, 9e3 do t[i] = {made} end"
        )


@pytest.mark.parametrize(
    ("version", "work"),
    [
        ("5.1", "text:rep(1e4, text)"),
        ("5.1", "text:gsub('g\\0', text)"),
        ("5.1", "text:gsub('%g', text)"),
        ("5.1", "text:find(('%g'):rep(2e5))"),
        ("5.2", "text:gsub('g', text, -1)"),
        ("5.5", "text:rep(1 << 19)"),
    ],
)
def test_a_limit_on_memory_refuses_before_a_string_is_made(version, work):
    runtime = LuaRuntime(version=version, max_memory=1 << 20)
    run = runtime.compile(f"local text = ('g'):rep(5000) {work}")
    tracemalloc.start()
    try:
        with pytest.raises(LuaMemoryError):
            run()
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


def test_a_limit_does_not_count_the_separator_that_lua_51_ignores():
    runtime = LuaRuntime(version="5.1", max_size=10_000)
    assert runtime.eval("#('a'):rep(5000, 'ignored')") == 5000


def test_a_limit_on_time_stops_an_insertion_far_below_the_first_item():
    runtime = LuaRuntime(version="5.1", max_seconds=0.05)
    with pytest.raises(LuaLimitError):
        runtime.execute("table.insert({}, -2e9, 1)")
    inserted = "local t = {[-1] = 'a', 'b'} table.insert(t, -1, 'c') return "
    runtime = LuaRuntime(version="5.1", max_steps=1000)
    assert runtime.execute(inserted + "t[-1], t[0], t[1], t[2]") == (
        "c",
        "a",
        None,
        "b",
    )


def test_lua_52_reads_no_more_digits_than_a_double_holds():
    runtime = LuaRuntime(version="5.2", max_steps=100_000)
    assert runtime.eval("tonumber(('1'):rep(1e6), 2) == math.huge")
    assert (
        runtime.eval("tonumber(('0'):rep(1e6) .. '1' .. ('0'):rep(1023), 2)") == 2**1023
    )


def test_only_lua_52_and_55_lack_log10():
    for version in ("5.1", "5.2", "5.3", "5.5", "jit"):
        found = LuaRuntime(version=version).eval("math.log10 and math.log10(1000)")
        assert found == (None if version in ("5.2", "5.5") else 3)
