import json
import math
import os
import re
from pathlib import Path

import pytest
from command_line import intopy, listing, not_on_windows, output_of, write
from hypothesis import given, settings
from hypothesis import strategies as st
from lupa import lua54

from intopy import lua
from intopy.data.json_text import from_json, to_json

# Real Lua reads a file, and writes its value again in a form of its own.
REWRITE = lua54.LuaRuntime(encoding=None).eval("""function(text)
  local function show(value)
    if type(value) ~= "table" then return ("%q"):format(value) end
    local fields = {}
    for key, item in pairs(value) do
      fields[#fields + 1] = "[" .. show(key) .. "]=" .. show(item)
    end
    return "{" .. table.concat(fields, ";") .. "}"
  end
  return "return " .. show(assert(load(text))())
end""")


def exact(value):
    """Tells 1 from 1.0 and True, and 0.0 from -0.0; an empty list is a table."""
    if isinstance(value, list | dict):
        pairs = value.items() if isinstance(value, dict) else enumerate(value, 1)
        return {repr(key): exact(item) for key, item in pairs}
    return repr(value)


def values(strings):
    integers = st.integers(-(2**63), 2**63 - 1)
    scalars = strings | integers | st.floats() | st.booleans()
    fractions = st.floats(allow_nan=False).filter(lambda key: not key.is_integer())
    keys = strings | integers | st.integers(0, 3) | st.booleans() | fractions
    return st.recursive(
        scalars, lambda inner: st.lists(inner) | st.dictionaries(keys, inner)
    )


@pytest.mark.parametrize(
    ("encoding", "strings"),
    [("utf-8", st.text() | st.sampled_from(["end", "a", "1"])), (None, st.binary())],
    ids=["text", "bytes"],
)
@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(data=st.data())
def test_data_survives_dumps_real_lua_and_loads(encoding, strings, data):
    value = data.draw(values(strings))
    text = lua.dumps(value).encode()
    assert exact(lua.loads(text, encoding=encoding)) == exact(value)
    assert exact(lua.loads(REWRITE(text), encoding=encoding)) == exact(value)


@pytest.mark.parametrize("before", [0, 1, 49, 300])
def test_real_lua_has_registers_for_the_deepest_data(before):
    value = {"k": [1.5] * 60}
    for _ in range(118):
        value = [*range(before), value]
    assert lua.loads(REWRITE(lua.dumps(value).encode())) == value


def test_layout():
    value = {"name": "é\n", "end": (1, 2.0), 3: [{"a": True}, []], "min": -(2**63)}
    assert lua.dumps(value) == (
        'return {\n  name = "é\\n",\n  ["end"] = { 1, 2.0 },\n'
        "  [3] = {\n    {\n      a = true,\n    },\n    {},\n  },\n"
        "  min = 0x8000000000000000,\n}\n"
    )
    assert max(map(len, lua.dumps([1000] * 100).splitlines())) <= 88


def test_options():
    assert lua.dumps({"a": math.inf, "b": 2}, as_globals=True) == "a = 1/0\nb = 2\n"
    assert lua.dumps([1, None, 3], drop_none=True) == "return { 1, nil, 3 }\n"
    assert lua.dumps({"a": None}, drop_none=True) == "return {}\n"
    assert lua.dumps("é1", encoding="latin-1") == 'return "\\2331"\n'
    text = lua.dumps({"表": "ソ"}, encoding="shift_jis")
    assert lua.loads(text, encoding="shift_jis") == {"表": "ソ"}


def cycle():
    value = {"inner": []}
    value["inner"].append(value)
    return value


@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        ({"a": [1, None]}, {}, "at a[2]: a Lua table can't hold nil"),
        ({"a": 2**63}, {}, "at a: the integer needs more"),
        ({"a": {1}}, {}, "at a: Lua has no data of the type set"),
        ({"a": "\ud800"}, {}, "at a: utf-8 can't encode"),
        ({"a": 1, b"a": 2}, {}, 'two keys are both "a"'),
        ({math.nan: 1}, {}, "can't have the key nan"),
        ({(1,): 1}, {}, "can't have the key (1,)"),
        (cycle(), {}, "at inner[1]: the value holds itself"),
        (json.loads("[" * 121 + "]" * 121), {}, "nested more than 120"),
        ([1], {"as_globals": True}, "only a dict's keys"),
        ({"a b": 1}, {"as_globals": True}, 'at ["a b"]: a global needs a Lua name'),
    ],
    ids=range(11),
)
def test_what_lua_cannot_hold(value, options, message):
    with pytest.raises(lua.LuaDataError, match=re.escape(message)):
        lua.dumps(value, **options)


@not_on_windows("needs a privilege for symbolic links")
def test_dump_follows_a_link(workspace):
    lua.dump([1], "real.lua")
    os.chmod("real.lua", 0o600)
    os.symlink("real.lua", "save.lua")
    lua.dump([2], Path("save.lua"))
    assert os.path.islink("save.lua") and lua.load("real.lua") == [2]
    assert os.stat("real.lua").st_mode & 0o777 == 0o600


def test_dump_replaces_a_file_whole_or_not_at_all(workspace, monkeypatch):
    lua.dump([2], "save.lua")

    def fail(*_):
        raise OSError(28, "No space left on device")

    with pytest.raises(lua.LuaDataError):
        lua.dump([3, print], "save.lua")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="save.lua"):
        lua.dump([3], "save.lua")
    assert lua.load("save.lua") == [2]
    assert listing(workspace) == ["save.lua"]


def test_the_command_goes_both_ways(workspace):
    write({"a.lua": b"db = { 'caf\xe9', { [5] = 1.0 } }"})
    output_of(intopy("data", "a.lua", "--encoding", "cp1252", "-o", "a.json"))
    assert json.loads(Path("a.json").read_bytes()) == {"db": ["café", {"5": 1.0}]}
    text = output_of(intopy("data", "a.json", "--globals", "--keys", "numbers"))
    assert text == 'db = {\n  "café",\n  {\n    [5] = 1.0,\n  },\n}\n'
    assert '["5"]' in output_of(intopy("data", "a.json", "--keys", "strings"))
    ended = intopy("data", "-", "--to", "lua", "--drop-null", input="[null, 2]")
    assert output_of(ended) == "return { nil, 2 }\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.lua", "t = { [1] = 1, ['1'] = 2 }", 'a.lua: at t: [1] and ["1"] would be'),
        ("a.lua", "t = { 1/0 }", "a.lua: at t[1]: JSON has no inf"),
        ("a.lua", "t = {", "a.lua:1:"),
        ("a.lua", "t = u.v", "a.lua:1: attempt to index a nil value (global 'u')"),
        ("a.json", '{"a": [null]}', "a.json: at a[1]: a Lua table can't hold nil"),
        ("a.json", '{"a": 1, "a": 2}', 'has "a" twice'),
        ("a.json", "[1,\n]", "not JSON"),
        ("a.json", b'"\xe9"', "a.json:1: JSON must be UTF-8"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", "9" * 5000, "64 bits"),
        ("a.lua", "t = { [1/0] = 1 }", "JSON has no inf"),
        ("a.lua", "", "the file is empty"),
        ("a.json", b"\xef\xbb\xbf \n", "the file is empty"),
        ("a.json", '{"a": [1e400]}', "at a[1]: 1e400 is beyond Lua's floats"),
        ("a.json", "[-0.1e-400]", "would become -0.0"),
        ("a.json", "[9223372036854775808]", "at [1]: the integer needs more"),
        ("a.json", "[NaN]", "at [1]: JSON has no NaN"),
        ("a.json", "[-Infinity]", "JSON has no -Infinity"),
        ("a.json", '["\\udc80"]', "at [1]: '\\udc80' is half of a surrogate pair"),
        ("a.json", '{"\\ud800": 1}', "half of a surrogate pair"),
        ("a.json", '{"a": {"5": 1}}', 'may be [5] or ["5"]; choose with --keys'),
    ],
    ids=range(21),
)
def test_the_command_names_each_error(workspace, name, content, message):
    write({name: content})
    status, output, errors = intopy("data", name, "-o", "out")
    assert (status, output, listing(workspace)) == (1, "", [name])
    assert message in errors
    assert "Traceback" not in errors


def test_json_keeps_what_lua_can_hold():
    text = r'{"05": 0e999, "1.0": 5e-324, "-0": "\ud83d\ude00", "1e+999": 0.0e-999}'
    assert exact(from_json(text.encode(), "f", None)) == exact(json.loads(text))
    keyed = {-5: 1, 0.5: 2, 1e300: 3, False: 4}
    assert exact(from_json(to_json(keyed, "f").encode(), "f", "numbers")) == exact(
        keyed
    )


def test_no_globals_load_again():
    assert lua.loads(lua.dumps({"a": None}, as_globals=True, drop_none=True)) == {}


def test_dump_takes_what_load_took(workspace):
    write({"save.lua": r'return {name = "Ren\233"}'})
    lua.dump(lua.load(b"save.lua", encoding=None), b"save.lua", encoding=None)
    assert lua.load("save.lua", encoding="latin-1") == {"name": "René"}


@pytest.mark.parametrize("key", [2**63, "\ud800"], ids=["integer", "text"])
def test_a_bad_key_is_named(key):
    with pytest.raises(lua.LuaDataError, match="in the key") as caught:
        lua.dumps({"ids": {key: 1}})
    assert caught.value.keys == ("ids", key)
    str(caught.value).encode()


def test_a_cycle_in_a_live_table_is_named():
    table = lua.LuaRuntime().execute("local t = {} t.again = t return t")
    with pytest.raises(lua.LuaDataError, match="at again: the value holds itself"):
        lua.dumps(table)
