import enum
import json
import math
import re

import pytest
from command_line import intopy, output_of, write

from intopy import lua
from intopy.data import computed


@pytest.fixture(params=["", "do end "], ids=["as it is", "computing"])
def loads(request):
    """The first line is the prefix's, so that places are the same."""
    return lambda text, **options: lua.loads(
        f"{request.param}\n{text}", name="f.lua", **options
    )


@pytest.mark.parametrize(
    "text",
    [
        "return {bag = {@Sword, 'rope'}}",
        "return {kind = @Sword}",
        "kind = @Sword",
        "kind = @Sword other = 1",
        "Sword = @Sword",
        "return @Sword",
        "return(@Sword)",
        "t = {@Sword} Sword = 1",
        "local t = {@Sword} return t",
        "t = {} t.kind = @Sword",
        "t = {} t[@Sword] = 1",
        "t = {} u = {t[@Sword]}",
        "a, b = 1, @Sword",
        "local s = @Sword return {s}",
        "local s <const> = @Sword return {s}",
        "local s s = @Sword local r = s kind = r",
        "local s = @Sword return s.field",
        "local s = @Sword local function get() return s end x = get()",
        "kind = Axe or @Sword",
        "kind = true and @Sword",
        "t = {} table.insert(t, @Sword)",
        "return tostring(@Sword)",
        "return @Sword .. 's'",
        "local function item(kind) return {kind = kind} end return item(@Sword)",
        "return (function(...) return {...} end)(@Sword)",
        "t = {} pcall(function() t[1] = @Sword end)",
        "t = {} coroutine.resume(coroutine.create(function() t[1] = @Sword end))",
        "local _ENV = {} return {@Sword}",
        "if false then Sword = 1 end return {@Sword}",
        "do local Sword = 1 end return {@Sword}",
        "return {@math.hugee}",
        "local m = math return {@m.hugee}",
        "local huge = @math.hugee return {huge}",
        "return {@_G.Sword}",
        "return {@io}",
        "return {'é', @NaN}",
    ],
)
def test_an_undefined_name_is_not_stored(loads, text):
    name = re.search(r"@([\w.]+)", text)[1]
    with pytest.raises(lua.LuaDataError) as caught:
        loads(text.replace("@", ""))
    assert str(caught.value).startswith(f"f.lua:2:{text.index('@') + 1}: ")
    assert f"'{name}' is not defined" in str(caught.value)
    assert "names=" in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "return {[Sword] = 1}",
        "return {-Sword}",
        "return load('return {Sword}')()",
        "local s = 'x = Sword' load(function() local t = s s = nil return t end)()",
        "return {Sword.sharp}",
        "return Sword(1)",
    ],
)
def test_other_uses_name_it_and_the_remedy(loads, text):
    with pytest.raises(lua.LuaError, match="'Sword'.*names="):
        loads(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Seen = Seen or {1}", {"Seen": [1]}),
        ("if X then a = 1 elseif not X then a = 2 end", {"a": 2}),
        ("while X do end repeat until X == nil a = X ~= nil", {"a": False}),
        ("return {X and X.y, type(X), math.hugee or 1}", {2: "nil", 3: 1}),
        ("local u = unpack or table.unpack return {u({1})}", [1]),
        ("local s = X if s then a = s end b = s == nil", {"b": True}),
        ("local s = X s = s or 1 return s", 1),
        ("local s = X s = nil return {s}", {}),
        ("local function f(v) return v or 1 end X = f(X)", {"X": 1}),
        ("X = nil return {X, 1}", {2: 1}),
        ("X = 1 X = nil y = X", {}),
        ("_G.X = nil y = X", {}),
        ("X, y = nil z = X", {}),
        ("local X return {X}", {}),
        ("math.pi = nil return {math.pi}", {}),
        ("X = false return {X}", [False]),
        ("local own = {} return {own.absent}", {}),
        ("a = 1 b = a a = 2 c = {[a] = -a}", {"a": 2, "b": 1, "c": {2: -2}}),
        ("guard = 1 x = guard;(print)(x) -- end", {"guard": 1, "x": 1}),
        ("setmetatable(_G, {__index = function(_, k) return k end}) a = B", {"a": "B"}),
        ("return {select('#', ...), (load('return a', 'n', 't', {a = 1})())}", [0, 1]),
        ("return {inf, -inf, [inf] = 1}", {1: math.inf, 2: -math.inf, math.inf: 1}),
        ("inf = 5 a = inf local nan = 6 b = {nan}", {"inf": 5, "a": 5, "b": [6]}),
        ("inf = inf", {"inf": math.inf}),
        ("function string.trim() end a = 1", {"a": 1}),
    ],
)
def test_what_loses_nothing_loads(loads, text, value):
    assert loads(text) == value


def test_nan(loads):
    assert all(map(math.isnan, loads("return {nan, -nan}")))


class Kind(enum.Enum):
    AXE = "axe"


NAMES = {
    "Sword": "épée",
    "Gone": None,
    "Items": {"Rope": 2, "Lost": None},
    "Axe": Kind.AXE,
    "point": lambda x, y: {"x": x, "y": y},
    "nan": 0,
}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a = {Sword, [Sword] = nan}", {"a": {1: "épée", "épée": 0}}),
        ("return {Items.Rope, Items.Lost, Gone}", [2]),
        ("return Items", {"Rope": 2}),
        ("return {Axe, [Axe] = 1}", {1: Kind.AXE, Kind.AXE: 1}),
        ("return point(1, 'é')", {"x": 1, "y": "é"}),
        ("Sword = Sword nan = 0", {"Sword": "épée", "nan": 0}),
        ("Items.Lamp = 3", {"Items": {"Rope": 2, "Lamp": 3}}),
    ],
)
def test_names_supply_values(loads, text, value):
    assert loads(text, names=NAMES) == value
    assert NAMES["Items"] == {"Rope": 2, "Lost": None}


def test_names_follow_the_encoding(loads):
    assert loads("return {Sword}", names=NAMES, encoding=None) == ["épée".encode()]
    assert loads("return {Sword}", names=NAMES, encoding="latin-1") == ["épée"]


def test_errors_with_names(loads):
    with pytest.raises(lua.LuaDataError, match="f.lua:2:9: .*'Items.Ropy' is not"):
        loads("return {Items.Ropy}", names=NAMES)
    with pytest.raises(lua.LuaDataError, match="names.'Big'.*64 bits"):
        loads("return {Big}", names={"Big": 2**64})
    with pytest.raises(ValueError, match="not a Lua name"):
        loads("return 1", names={"Items.Rope": 1})
    assert loads("return math.huge", names={"math": {"huge": 1}}) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("debug.level = 2", "at debug.level: this would be lost in Lua's library"),
        ("type = type or 'sword'", "at type: a function is not data"),
    ],
)
def test_data_is_not_lost_to_the_librarys_names(text, message):
    with pytest.raises(lua.LuaDataError, match=message):
        lua.loads(text)


def test_a_large_file_is_read_directly(monkeypatch):
    monkeypatch.setattr(computed, "compute", None)
    text = "a = -inf b = {Sword, {[Sword] = Items.Rope}}"
    assert lua.loads(text, names=NAMES) == {"a": -math.inf, "b": ["épée", {"épée": 2}]}
    with pytest.raises(lua.LuaDataError) as caught:
        lua.loads(text)
    assert caught.value.keys == ("b", 1)


def test_the_command_takes_names(workspace):
    write({"a.lua": "return {Sword, Items.Rope, Gone}"})
    status, _, errors = intopy("data", "a.lua")
    assert (status, "a.lua:1:9: " in errors, "--names" in errors) == (1, True, True)
    options = "--names", "Sword = 'é' Gone = nil", "--names", "Items = {Rope = 2}"
    assert json.loads(output_of(intopy("data", "a.lua", *options))) == ["é", 2]
    assert intopy("data", "a.lua", "--names", "return 1")[0] == 2


def test_cached_code_is_only_for_the_same_names():
    text = "do end Level = 1"
    for _ in range(2):
        assert lua.loads(text) == {"Level": 1}
        # It is reported as set only if the assignment was guarded for this name.
        assert lua.loads(text, names={"Level": 1}) == {"Level": 1}


def test_a_chunk_loaded_by_a_data_file_is_plain_elsewhere():
    text = "return load('return {Sword}')()"
    with pytest.raises(lua.LuaDataError, match=r'\[string "return {Sword}"\]:1:9: '):
        lua.loads(text, max_seconds=None, max_memory=None)
    assert lua.LuaRuntime().execute(text).to_python() == {}
