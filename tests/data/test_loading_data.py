import math
import re
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lupa import lua54

from intopy import lua
from intopy.data import computed
from intopy.data.literal import LiteralReader, NotLiteral
from intopy.runtime.lua.core import meter
from intopy.runtime.lua.loader.sources import load_string

CASES = Path(__file__).parent / "cases"
NAMES = sorted(path.stem for path in CASES.glob("*.lua"))
# Makes a file compute, without changing its value or its lines.
COMPUTING = b"do end "


def scalar_line(value):
    if isinstance(value, str):
        value = value.encode()
    if isinstance(value, bytes):
        special = re.compile(rb'[^ -~]|["\\]')
        return '"' + special.sub(lambda m: b"\\x%02x" % m[0][0], value).decode() + '"'
    if isinstance(value, float):
        return f"float:{value:.17g}"
    return str(value).lower()


def listing(value, path=""):
    """One line for each scalar and empty table, as the `.expected` files have."""
    if not isinstance(value, list | dict) or not value:
        return [f"{path} = {scalar_line(value)}"]
    pairs = value.items() if isinstance(value, dict) else enumerate(value, 1)
    return sorted(
        line
        for key, item in pairs
        for line in listing(item, f"{path}[{scalar_line(key)}]")
    )


def expected(name):
    return (CASES / f"{name}.expected").read_text().splitlines()


@pytest.fixture(params=["literal", "computed"])
def loads(request):
    """Each way of reading must give the same."""

    def read(text, **options):
        data = text.encode() if isinstance(text, str) else text
        if request.param == "computed":
            return lua.loads(COMPUTING + data, name="f.lua", **options)
        return LiteralReader(data, "f.lua", options.get("encoding", "utf-8"), {}).read()

    return read


@pytest.mark.parametrize(
    "name", sorted(set(NAMES) - {"latin1_bytes", "mixed_sparse_keys"})
)
def test_case(name):
    path = CASES / f"{name}.lua"
    assert listing(lua.load(path)) == expected(name)
    assert listing(lua.loads(path.read_text("utf-8"))) == expected(name)
    content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    assert listing(lua.loads(COMPUTING + content)) == expected(name)


def test_other_encodings_must_be_named(loads):
    content = (CASES / "latin1_bytes.lua").read_bytes()
    with pytest.raises(lua.LuaDataError, match="f.lua.* not utf-8.*encoding"):
        loads(content)
    assert listing(loads(content, encoding=None)) == expected("latin1_bytes")
    assert loads(content, encoding="latin-1") == {
        "owner": "Renée Müller",
        "año": 1998,
        "price": "£12",
    }


def test_keys_that_python_confuses(loads):
    content = (CASES / "mixed_sparse_keys.lua").read_bytes()
    with pytest.raises(lua.LuaDataError, match=r"\[1\] and \[true\]") as raised:
        loads(content)
    assert raised.value.keys == ("lookalikes",)
    rest = loads(content.replace(b'[true] = "boolean",', b""))
    assert listing(rest) == [
        line for line in expected("mixed_sparse_keys") if "[true]" not in line
    ]


def test_a_key_overrides_only_the_items_that_lua_has_stored():
    text = "return {" + "1," * 50 + "[1] = 0, 1, [51] = 0 }"
    assert lua.loads(text) == list(REAL.execute(text).values()) == [0] + [1] * 50


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-- nothing yet", {}),
        ("return nil", None),
        ("return 'a';", "a"),
        ("a = 1; b = {} a = nil local c = 2 c = 3 type = 't'", {"b": {}, "type": "t"}),
        ("local t = { 1 }\nreturn t -- done", [1]),
        ("return { [2] = 'b', [1.0] = 'a' }", ["a", "b"]),
        ("return { 1, 2, nil }", [1, 2]),
        ("return { a = 1, a = 2, b = 1, b = nil }", {"a": 2}),
        ("return { [1] = 'k', 'a', 'b', [2] = 'k' }", ["a", "b"]),
        ("return { [1] = 'k', nil }", {}),
        ("return { [true] = 1, [2] = 2 }", {2: 2, True: 1}),
        ("return { [ [[k]] ] = [[v]], [--[[c]] -1 ] = 0x10 }", {"k": "v", -1: 16}),
        ("return { -9223372036854775808, 0x8000000000000000 }", [-(2.0**63), -(2**63)]),
        ("return { -0.0, 1e2, 3., .5, 0x.8p1, 007 }", [-0.0, 100.0, 3.0, 0.5, 1.0, 7]),
        ("return { 1/0, -math.huge, 1e999 }", [math.inf, -math.inf, math.inf]),
        ("return [[\r\na\r\nb]]", "a\nb"),
    ],
)
def test_values(loads, text, value):
    found = loads(text)
    assert found == value
    assert listing(found) == listing(value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x = 1 + 2", {"x": 3}),
        ("x = 1/05", {"x": 0.2}),
        ("math = { huge = 1 } x = math.huge", {"math": {"huge": 1}, "x": 1}),
        ("a, b = 1, 2 _G.c = ('x'):rep(2) print(a)", {"a": 1, "b": 2, "c": "xx"}),
        ("return { math.floor(2.5), - 1, 'a' .. 'b' }", [2, -1, "ab"]),
        ("#!/bin/lua\nreturn missing or 1", 1),
    ],
)
def test_files_that_compute(text, value, capfd):
    assert lua.loads(text) == value
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("return {\n  1,\n  2 3 }", "3:"),
        ("return { {} {} }", "1:"),
        ("x = { a = 1,\n", "1:"),
        ("x = { 1,, }", "1:9"),
        ("x = { end = 1 }", "1:7"),
        ("x = 1\n--[==[ open ]", "2:1"),
        ("x = [[ open", "1:5"),
        ("x = 'a\\q'", "1:7"),
        ("x = 1y = 2", "1:5"),
        ("return 1 x = 2", "1:10"),
        ("x = " + "{" * 100_000, "1:"),
        ("goto nowhere", "1:"),
    ],
    ids=lambda text: text[:20],
)
def test_syntax_errors_have_a_line_and_column(text, place):
    with pytest.raises(lua.LuaSyntaxError, match=rf"^f\.lua:{place}\d*: error"):
        lua.loads(text, name="f.lua")


@pytest.mark.parametrize("content", [b"\x1bLuaT\0\x19\x93", "x = 1".encode("utf-16")])
def test_files_that_are_not_lua_text(content):
    with pytest.raises(lua.LuaSyntaxError, match="UTF-16|binary|compiled"):
        lua.loads(content)


@pytest.mark.parametrize(
    "content",
    ["", " \r\n\t", "\ufeff", b"\xef\xbb\xbf\n", b"\xff\xfe", bytes(4096)],
    ids=range(6),
)
def test_an_empty_file_is_an_error(content):
    with pytest.raises(lua.LuaSyntaxError, match="^f:1:1: error: the file is empty"):
        lua.loads(content, name="f")


def test_nesting_is_as_deep_as_luas(loads):
    assert str(loads("return " + "{" * 197 + "}" * 197)).count("[") == 196
    with pytest.raises(lua.LuaSyntaxError, match="nest"):
        lua.loads("return " + "{" * 198 + "}" * 198)


def test_an_error_has_its_place_and_keys():
    with pytest.raises(lua.LuaDataError) as raised:
        lua.loads('db = {\n  ["é x"] = { 1, { n = "\\xff" } } }', name="f.lua")
    assert str(raised.value).startswith('f.lua:2:24: at db["é x"][2].n: the string')
    assert raised.value.keys == ("db", "é x", 2, "n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("function f() end", "at f: a function is not data"),
        ("t = { k = {} } t.k.up = t", "at t.k.up: the table holds itself"),
        ("return { [{}] = 1 }", "a key is a table"),
        ("return 1, 2", "returns 2 values"),
        ("return setmetatable({}, { __index = { a = 1 } })", "inherits"),
        ("t = 0 for i = 1, 5000 do t = { t } end", "nested more than 197"),
        ("a = {} for i = 1, 300 do a[i] = { a[i - 1] } end", "nested more than 197"),
        ("t = 0 for i = 1, 60 do t = { t, t } end", "would pass 256 MiB"),
    ],
)
def test_what_is_not_data(text, message):
    with pytest.raises(lua.LuaDataError, match=re.escape(message)):
        lua.loads(text)


def test_a_shared_table_stays_shared():
    value = lua.loads("local t = { 1 } return { t, t }")
    assert value[0] is value[1]


@pytest.mark.parametrize(
    "text",
    [
        "return io.open('made', 'w')",
        "return os.execute('touch made')",
        "return os.getenv('HOME')",
        "return dofile('other.lua')",
        "return require('other')",
        "return print.__globals__",
        "return ('').__class__.__name__",
        "return { [nil] = 1 }",
        "return { [0/0] = 1 }",
    ],
)
def test_a_file_reaches_nothing_outside(text, workspace):
    (workspace / "other.lua").write_text("return 1")
    with pytest.raises(lua.LuaError, match=r"^f\.lua:1: "):
        lua.loads(text, name="f.lua")
    assert not (workspace / "made").exists()


@pytest.mark.parametrize(
    "text",
    [
        "while true do pcall(function() while true do end end) end",
        "local s = 'x' while true do s = s .. s end",
        "return ('x'):rep(1e12)",
        "return ('a'):rep(40):find(('a*'):rep(40) .. 'b')",
    ],
)
def test_a_file_that_never_ends_is_stopped(text):
    with pytest.raises(lua.LuaLimitError, match="^f.lua: .*max_seconds"):
        lua.loads(text, name="f.lua", max_seconds=0.2)


def test_compiling_takes_none_of_a_files_time(monkeypatch):
    clock = [0]

    def slow_load(*arguments):
        clock[0] += 100
        return load_string(*arguments)

    monkeypatch.setattr(meter, "monotonic", lambda: clock[0])
    monkeypatch.setattr(computed, "load_string", slow_load)
    assert lua.loads("return 1 + 1") == 2


def test_time_is_limited_as_well_as_steps(monkeypatch):
    monkeypatch.setattr(meter, "monotonic", count().__next__)
    with pytest.raises(lua.LuaLimitError, match="5.0 seconds"):
        lua.loads("while true do end")


def test_the_limits_are_on_by_default():
    with pytest.raises(lua.LuaLimitError):
        lua.loads("while true do end")


ROWS = "db = { rows = {\n" + "  { id = 1, name = 'é' },\n" * 2000


@pytest.mark.parametrize(
    ("rest", "error", "start"),
    [
        ("  { id = 1, name = 'cu", lua.LuaSyntaxError, "f:2002:20: error: unfinished"),
        ("  { id = = 1 },\n" + ROWS, lua.LuaSyntaxError, "f:2002:10: error"),
        ("  { id = 1 + 1 },\n" + ROWS, lua.LuaLimitError, "f:2002:5: this is not"),
        ("} }\nx = f()\n" + ROWS, lua.LuaLimitError, "f:2003:5: this is not"),
    ],
    ids=["cut", "faulty", "field", "statement"],
)
def test_a_large_file_is_not_compiled(rest, error, start, monkeypatch):
    monkeypatch.setattr(computed, "LARGEST_FILE", 10_000)
    monkeypatch.setattr(computed, "compute", None)
    with pytest.raises(error) as raised:
        lua.loads(ROWS + rest, name="f")
    assert str(raised.value).startswith(start)


def test_the_limits_can_be_lifted(monkeypatch):
    monkeypatch.setattr(computed, "LARGEST_FILE", 1)
    assert lua.loads("return 1 + 1", max_seconds=None) == 2


PIECES = (
    "{ { { } } } , , , , ; = = [ ] a a end 1 2 -3 1.0 .5 0x1 1e 1/0 true nil - "
    "'s' \"t\" '\\65' ' [[l]] [=[ ]] --[[c]] --c\n [1]= [2]= a= ['a']= 1,2,"
)


@settings(max_examples=1500, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(" "), " "]), max_size=9))
def test_literals_are_read_as_real_lua_reads_them(pieces):
    content = ("return {" + "".join(pieces) + "}").encode()
    try:
        ours = LiteralReader(content, "f", None, {}).read()
    except NotLiteral:
        return
    except lua.LuaDataError as error:
        assert "is not defined" in str(error)
        return
    assert listing(ours) == listing(plain(REAL.execute(content)))


REAL = lua54.LuaRuntime(encoding=None)


def plain(value):
    if lua54.lua_type(value) != "table":
        return value
    return {key: plain(item) for key, item in value.items()}


def test_bytes_that_a_computing_file_only_uses_need_no_encoding():
    assert lua.loads(r'local magic = "\x89PNG" return {size = #magic}') == {"size": 4}
    with pytest.raises(lua.LuaDataError, match=r"at \[1\]: the string is not utf-8"):
        lua.loads(r'local magic = "\x89PNG" return {magic}')


def test_a_global_called_math_leaves_a_file_literal():
    assert LiteralReader(b"math = 7 art = 1/0", "f", "utf-8", {}).read() == {
        "math": 7,
        "art": math.inf,
    }
    assert lua.loads("math = {huge = 1} art = math.huge")["art"] == 1


@pytest.mark.parametrize("start", ["", "\ufeff-- saved\r\n"])
def test_a_table_alone_is_told_to_be_returned(start):
    with pytest.raises(lua.LuaSyntaxError, match="put 'return' before it"):
        lua.loads(start + "{a = 1}")
    with pytest.raises(lua.LuaSyntaxError) as caught:
        lua.loads(start + "a = 1; {2}")
    assert "put 'return'" not in str(caught.value)


def test_text_that_the_encoding_lacks_has_its_line():
    with pytest.raises(lua.LuaDataError, match="f:2: latin-1 can't encode"):
        lua.loads('a = 1\nb = "€"', encoding="latin-1", name="f")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-7", "utf-8-sig", "unicode_escape"])
def test_an_encoding_must_leave_ascii_alone(encoding):
    for use in (partial(lua.loads, ""), partial(lua.dumps, ""), lua.LuaRuntime):
        with pytest.raises(ValueError, match="extension of ASCII"):
            use(encoding=encoding)
