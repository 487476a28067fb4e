import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library_oracle import LUA, assert_same, fuzz, texts
from whole_state import agree, ours, real

from intopy.runtime.lua import new_table
from intopy.runtime.lua.core.errors import Unwinding
from intopy.runtime.lua.core.exceptions import Exit
from intopy.runtime.lua.core.values import boolean, from_text, true

CENTRAL_EUROPE = "CET-1CEST,M3.5.0,M10.5.0/3"
FIELDS = ["year", "month", "day", "hour", "min", "sec", "yday", "wday", "isdst"]
MOMENTS = st.integers(-(2**33), 2**33) | st.sampled_from([0, 2**40, 2**60, 1.5, "7"])
TEMPLATES = texts(
    *("%" + letter for letter in "aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYzZ%"),
    *["%Ec", "%Oy", "%Ea", "%", "%9", "!", "\0", "\xe9"],
    max_size=3,
)


@contextmanager
def time_zone(zone):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            yield
    finally:
        time.tzset()


@pytest.fixture(scope="module", autouse=True)
def zone_with_summer_time():
    with time_zone(CENTRAL_EUROPE):
        yield


def assert_same_fields(table, reference):
    assert_same(
        [table[name] for name in FIELDS], [reference[x.encode()] for x in FIELDS]
    )


@fuzz(300)
@given(st.sampled_from(["", "!"]), TEMPLATES, MOMENTS)
def test_date(zone, template, moment):
    agree("os.date", zone + template, moment)


@fuzz(50)
@given(st.sampled_from(["*t", "!*t"]), st.integers(-(2**33), 2**33))
def test_date_tables(template, moment):
    table = ours("os.date", template, moment)[1]
    assert_same_fields(table, real("os.date", template, moment)[1])


PARTS = st.integers(-70, 70) | st.sampled_from([None, 3.0, 1.5, 2**32])
YEARS = st.integers(1890, 2100) | st.sampled_from(
    [None, 0, -(10**9), 10**9, 2**31 + 1890, 2**31 + 1900]
)


@fuzz(300)
@given(YEARS, st.tuples(*[PARTS] * 5), st.sampled_from([None, None, True, False]))
def test_time_normalises_its_table(year, parts, is_summer):
    assert_same_time(year, parts, is_summer)


@pytest.mark.parametrize("is_summer", [None, True, False])
@pytest.mark.parametrize(
    "zone", [CENTRAL_EUROPE, "AEST-10AEDT,M10.1.0,M4.1.0/3", "LMT-0:09:21"]
)
@pytest.mark.parametrize(
    "year", [-(2**31) + 1901, -(10**9), 10**6, 6 * 10**6, 10**9, 2**31, 2**31 + 1898]
)
def test_distant_years_are_exact_and_follow_the_zone(year, zone, is_summer):
    with time_zone(zone):
        for parts in (0, -30, 0, 0, 0), (7, 1, 12, 0, 59), (1, 1, 0, 0, -3):
            assert_same_time(year, parts, is_summer)


@pytest.mark.parametrize(
    ("year", "parts"),
    [
        (2**31 + 1899, (12, 31, 23, 59, 59)),
        (-(2**31) + 1900, (1, 2, 0, 0, 1)),
        (-(2**31) + 1900, (0, 40, 0, 0, 0)),
        (2000, (2**31, 1, 0, 0, 1)),
        (2000, (2**31 - 1,) * 5),
    ],
)
def test_time_at_the_limits_of_its_fields(year, parts):
    assert_same_time(year, parts, None)


def test_a_year_that_python_cannot_format_is_a_lua_error():
    moment = 67768036009847976
    assert ours("os.date", "*t", moment)[1]["year"] == 2147485542
    message = "date result cannot be represented in this installation"
    assert ours("os.date", "%Y", moment) == [False, message]


def assert_same_time(year, parts, is_summer):
    fields = dict(zip(FIELDS, (year, *parts), strict=False))
    table = new_table(**fields, isdst=None if is_summer is None else boolean(is_summer))
    reference = LUA.table_from({name.encode(): part for name, part in fields.items()})
    reference[b"isdst"] = is_summer
    assert_same(ours("os.time", table), real("os.time", reference))
    assert_same_fields(table, reference)


@pytest.mark.parametrize(
    "call",
    [
        ("difftime", 5, 2),
        ("difftime", 5),
        ("time", 1),
        ("execute",),
        ("execute", "true"),
        ("getenv", "TZ"),
        ("getenv", "NO SUCH VARIABLE"),
        ("remove", "missing"),
        ("rename", "missing", "other"),
        ("setlocale", None, "numeric"),
        ("setlocale", "nowhere"),
        ("setlocale", "C", "colour"),
        ("exit", "x"),
    ],
)
def test_results(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    agree(f"os.{call[0]}", *call[1:])


def test_execute_tells_a_status_from_a_signal():
    assert ours("os.execute", "exit 129") == [True, None, "exit", 129]
    assert ours("os.execute", "kill -s TERM $$") == [True, None, "signal", 15]


def test_rename_and_remove(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("folder").mkdir()
    Path("é").touch()
    assert ours("os.rename", from_text("é"), "folder/file") == [True, true]
    agree("os.remove", "folder")
    assert ours("os.remove", "folder/file") == [True, true]
    assert ours("os.remove", "folder") == [True, true]
    assert not list(tmp_path.iterdir())


def test_tmpname_makes_an_empty_file():
    path = Path(ours("os.tmpname")[1])
    assert path.read_bytes() == b""
    path.unlink()


@pytest.mark.parametrize(
    "arguments, status, closes",
    [((), 0, False), ((False,), 1, False), ((True, 0), 0, True), ((-1,), 255, False)],
)
def test_exit(arguments, status, closes):
    with pytest.raises(Exit) as caught:
        ours("os.exit", *arguments)
    assert caught.value.status == status
    assert isinstance(caught.value, Unwinding) == closes
