"""What a script reads and changes through a Python object that it is granted."""

from collections import deque
from types import SimpleNamespace

import pytest
from lupa import lua54

from intopy.lua import LuaError, LuaRuntime, to_python


def public(owner, name, is_setting):
    name = name if isinstance(name, str) else name.decode()
    if name.startswith("_"):
        raise AttributeError(name)
    return name


def data():
    return {"hp": 10, "bag": [3, 1, 2], "rooms": [{"name": "é"}], 1: "one"}


class Hero:
    def __init__(self):
        self.data = data()

    def get(self):
        return self.data

    def both(self):
        return self.data, 1


class Grid:
    def __init__(self):
        self.cells = {0: "origin", "name": "grid", "row": [1]}

    def __getitem__(self, key):
        return self.cells[key]

    def __setitem__(self, key, value):
        self.cells[key] = value

    def size(self):
        return len(self.cells)


@pytest.mark.parametrize("path", ["h.data", "h:get()", "h:both()[1]"])
@pytest.mark.parametrize(
    "script",
    [
        "d.hp = d.hp - 1 d.x = true d[1] = nil return d.no, d.bag[0], d.bag[4], #d",
        "d.rooms[1].name = d.rooms[1].name .. '!' return d.rooms == d.rooms",
        "table.insert(d.bag, 1, 9) table.sort(d.bag) return table.concat(d.bag, ',')",
        "d.bag[#d.bag + 1] = 4 return table.remove(d.bag, 1), table.unpack(d.bag)",
        "n = d.bag[1.0] for i, v in ipairs(d.bag) do n = n + i * v end return n",
        "for k, v in pairs(d) do if k == 'bag' then v[1] = 0 else d[k] = nil end end",
    ],
)
def test_containers_change_as_tables_would(path, script):
    reference, hero = lua54.LuaRuntime(), Hero()
    table = reference.table_from(data(), recursive=True)
    lua = LuaRuntime(attribute_filter=public)
    found = lua.execute(f"local h = ... local d = {path} {script}", hero)
    assert found == reference.execute(f"local d = ... {script}", table)
    assert hero.data == plain(table)


def plain(value):
    if lua54.lua_type(value) != "table":
        return value
    entries = {key: plain(item) for key, item in value.items()}
    return list(entries.values()) if 0 < len(value) == len(entries) else entries


def test_other_containers_keep_a_store_or_refuse_it():
    owner = SimpleNamespace(queue=deque([1]), pair=([1], 2), items=[1], stats={"hp": 1})
    lua = LuaRuntime(None, attribute_filter=public)
    lua.execute("local o = ... o.queue[2] = 2 o.pair[1][1] = 5 o.stats.hp = 2", owner)
    assert (owner.queue, owner.pair, owner.stats) == (
        deque([1, 2]),
        ([5], 2),
        {"hp": 2},
    )
    assert lua.eval("(...).items", owner) is owner.items
    with pytest.raises(TypeError, match="tuple can't be changed"):
        lua.execute("(...).pair[2] = 0", owner)
    with pytest.raises(IndexError, match="1 to 2, not 0"):
        lua.execute("(...).items[0] = 0", owner)
    lua.execute("local o = ... o.made = {1} o.made[2] = 2", owner)
    assert to_python(owner.made) == [1, 2]


@pytest.mark.parametrize("runtime", [LuaRuntime, lua54.LuaRuntime])
def test_an_object_with_items_is_indexed_by_item(runtime):
    lua, grid = runtime(attribute_filter=public), Grid()
    assert lua.execute(
        "local g = ... g.size = 7 return g[0], g.name, g.size", grid
    ) == (
        "origin",
        "grid",
        7,
    )
    assert grid.cells["size"] == 7
    with pytest.raises(KeyError):
        lua.eval("(...).absent", grid)


def test_items_hide_no_method_and_open_no_attribute():
    lua, grid = LuaRuntime(attribute_filter=public), Grid()
    assert lua.execute("local g = ... g.row[2] = 2 return g:size()", grid) == 3
    assert grid.cells["row"] == [1, 2]
    assert lua.eval("(...).data.keys, (...).data.bag.__class__", Hero()) == (None, None)
    with pytest.raises(KeyError):
        lua.eval("(...).__class__", grid)
    with pytest.raises(LuaError, match="not a Python container"):
        lua.eval("getmetatable((...).row).__index(..., 0)", grid)


@pytest.mark.parametrize("use", ["return g[0]", "return g.name", "g[0] = 1"])
def test_items_are_hidden_by_default(use):
    with pytest.raises(LuaError, match="hidden"):
        LuaRuntime().execute(f"local g = ... {use}", Grid())
