"""A whole program's tables become lists, dicts and records only where nothing shows."""

import re
import subprocess
import sys

import pytest
from comparing import our_log, real_log
from generated_tables import program

import intopy

PROLOGUE = """local function note(a, b, c)
  arg[#arg + 1] = tostring(a) .. " " .. tostring(b) .. " " .. tostring(c)
end
local two = #"ab" + (arg.absent and 1 or 0)
"""
MAKES_A_TABLE = re.compile(r"new_table\(|keyed_table\(|_record\(|_SHAPE\(|Plain\(")

# Each has a piece of its readable code, and makes no table.
NATIVE = {
    "t[i - 1].x": """local t = {{x = 1}, {x = 2}}
        for i = 1, #t do note(t[i].x) end""",
    "t[i] - t[i - 1]": """local t = {1, 5, 9}
        for i = 1, #t - 1 do note(t[i + 1] - t[i]) end""",
    "t[j - 1], t[i - 1] = t[i - 1], t[j - 1]": """local t = {3, 1, 2}
        for i = 1, #t do for j = i + 1, #t do
          if t[j] < t[i] then t[i], t[j] = t[j], t[i] end
        end end
        for i = #t, 1, -1 do note(t[i]) end""",
    "t.append(wrap(t[i - 2] + t[i - 3]))": """local t = {1, 1}
        for i = 3, 99 do t[i] = t[i - 1] + t[i - 2] end note(t[99], t[100], t[0])""",
    "rows[i - 1].append(": """local rows = {}
        for i = 1, 3 do rows[i] = {} for j = 1, i do rows[i][j] = i * j end end
        note(#rows[3], rows[3][2], rows[2][3])
        note(pcall(function() return rows[4][1] + 1 end))
        note(pcall(function() return rows[1][-1] + 1 end))
        note(pcall(function() return rows[1][math.maxinteger] + 1 end))
        note(pcall(function() return #rows[4] end))
        note(pcall(function() for _ in ipairs(rows[4]) do end end))
        note(pcall(function() table.insert(rows[4], 1) end))""",
    "put_item(t, len(t) + 1, ": """local t = {}
        local function grow() t[#t + 1] = "inner" return "outer" end
        local function add() t[#t + 1] = grow() end
        add() add() note(table.concat(t, ","))""",
    "insert_item(t, ": """local t = {}
        for i = 1, 4 do t[#t + 1] = i % 2 == 0 and i or nil end note(#t, t[1])""",
    "remove_first(t)": """local t = {1, 2, 3, 4}
        for i, v in ipairs(t) do note(i, v, table.remove(t, 1)) end
        t[#t] = nil table.insert(t, 1, 7)
        note(table.remove(t), table.remove(t), table.remove(t)) t[#t] = nil note(#t)""",
    "join_items(t": "local t = {1, 2.0, 'x', 1e100} note(table.concat(t, '-'))",
    "t.sort()": "local t = {'b', '\\xff', 'a'} table.sort(t) note(table.concat(t))",
    "in t.items()": """local t, sum = {a = 1}, 0
        for i = 1, 3 do t["k" .. i] = i end
        for k, v in pairs(t) do sum = sum + #k * v end note(sum, t.a, t.b)""",
    "entries_in(t)": """local t, count = {a = 1, b = 2, c = 3}, 0
        local function clear() for k in pairs(t) do t[k] = nil end end
        for _ in pairs(t) do count = count + 1 clear() end note(count, t.a)""",
    "entries_in(many)": """local many, count = {}, 0
        for i = 1, 3000 do many["k" .. i] = i end
        for k in pairs(many) do count = count + 1 many[k] = nil end note(count)""",
    "entry_at(": """local groups = {}
        for i = 1, 3 do
          local k = "k" .. i % 2
          groups[k] = groups[k] or {}
          groups[k][k] = i
        end
        note(groups.k1.k1, pcall(function() return groups.k2.k1 end))
        note(pcall(function() groups.k2["k" .. two] = 1 end))
        note(pcall(function() groups.k2["k" .. two] = nil end))""",
    "present(node": """local node = {value = 1} node.next = {value = 2}
        local function traced() note("value") return 3 end
        note(node.next.value, node.next == node, node.next and node.next.value)
        note(pcall(function() return node.next.next.value end))
        note(pcall(function() node.next.next.value = traced() end))""",
    "from_: int": """local t = {from = 1, from_ = 2, list = {3}, self = 4, Table = 5}
        note(t.from, t.from_, t.list[1] + t.self + t.Table)""",
    "lua_enumerate(list, 1)": """local function two_lists() return {1}, {"a"} end
        local list, enumerate = two_lists()
        for i, v in ipairs(list) do note(i, v, enumerate[1]) end""",
    "item_at(t, i)": """local t = {1, 2}
        for i = #t, 1, -1 do t[#t] = nil note(t[i]) end""",
    "class Node(Record)": """local function grow(n) local node = {next = grow(n + 1)}
          return node end
        note(pcall(function() return grow(1).next == nil end) == false)""",
    "n, sum = n.next, wrap(sum + present(n, ": """local function add(n, sum)
          if not n then return sum end return add(n.next, sum + n.value) end
        note(add({value = 1000, next = {value = 2}}, 0))""",
    "table = ": """local a, b = {x = 1}, {x = 2} local t = {to = a}
        local function turn() t.to = b return 3 end
        t.to.x = turn() note(a.x, b.x)""",
}
# In each, `t` must stay a table.
TABLES = {
    "a gap": "local t = {1} t[two + 1] = 3 note(t[2], t[3])",
    "key 0": "local t = {} for i = 0, 2 do t[i] = i end note(t[0], #t)",
    "a late start": "local t = {} for i = 2, 3 do t[i] = i end note(t[1], t[3])",
    "a step": "local t = {} for i = 1, 5, 2 do t[i] = i end note(t[2], t[3])",
    "a skipped turn": """local t = {} for i = 1, 3 do
        if i == 2 then goto skip end t[i] = i ::skip:: end note(t[2], t[3])""",
    "a second filling": """local t = {} for round = 1, 2 do
        for i = 1, 2 do t[i] = round end end note(t[1], t[3])""",
    "a new table in each turn": """for i = 1, 3 do
        local t = {} t[i] = i note(t[1], t[i]) end""",
    "a use before filling": """local t = {} table.insert(t, 9)
        for i = 1, 2 do t[i] = i end note(t[1], t[3])""",
    "an alias while filling": """local t = {}
        for i = 1, 2 do local u = t u[#u + 1] = 9 t[i] = i end note(t[1], t[3])""",
    "a function that changes the row being filled": """local t = {} for i = 1, 2 do
        local function add() table.insert(t[i], 9) end
        t[i] = {} for j = 1, 2 do add() t[i][j] = j end end note(#t[1], t[1][1])""",
    "a nil under items that its call added": """local t = {}
        local function add() for i = 1, 4 do t[#t + 1] = i end end t[#t + 1] = add()
        for i = 1, #t do note(pcall(function() return t[i] + 1 end)) end""",
    "a changed counter": """local t = {}
        for i = 1, 2 do i = i * 2 t[i] = i end note(t[2])""",
    "a nil item": "local t = {1, two > 2 and 2 or nil, 3} note(t[2], t[3])",
    "a stored nil": "local t = {1, 2} for i = 1, #t do t[i] = nil end note(t[2])",
    "several results": """local function f() return 1, nil, 3 end
        local t = {f()} note(t[2], t[3])""",
    "a store after shrinking": """local t = {1, 2, 3}
        for i = #t, 3, -1 do t[#t] = nil t[#t] = nil t[i] = 9 end note(t[2], t[3])""",
    "a value that shrinks it": """local t = {1, 2}
        t[#t + 1] = table.remove(t) note(t[2], t[3])""",
    "a limit that wraps": """local t = {1}
        for i = math.mininteger, #t do for j = 1, i - 1 do
          t[j] = j if j == 3 then break end
        end break end note(t[3])""",
    "a float key": "local t = {5, 6} note(t[two / 2])",
    "items and names": "local t = {1, n = 1} note(t[1], t.n)",
    "equal lists": "local t, u = {1}, {1} note(t == u, t == t)",
    "a nil key": """local t = {a = 1}
        note(pcall(function() t[two > 2 and "a" or nil] = 1 end))""",
    "a text that is no string": "local t = {'a', true} note(pcall(function()"
    " return table.concat(t) end))",
    "a position": "local t = {1} note(pcall(function() table.insert(t, 5, 1) end))",
    "a variable of two kinds": """local t = {x = 1}
        local u = two == 2 and t or 0 note(u.x)""",
    "its type": "local t = {x = 1} note(type(t), t.x)",
    "a metatable": "local t = {x = 1} setmetatable(t, {__index = {y = 2}}) note(t.y)",
    "an unknown caller": "local t = {x = 1} note(pcall(function(u) return u.x end, t))",
    "varargs": "local function f(...) return (...).x end local t = {x = 1} note(f(t))",
    "a table around it": "local t = {x = 1} local u = {t, n = 1} note(u[1].x)",
    "a list in itself": "local t = {} t[#t + 1] = t note(#t[1][1])",
    "many omitted fields": """local t = {a = 1}
        t.b, t.c, t.d, t.e, t.f, t.g = 1, 2, 3, 4, 5, 6 note(t.g)""",
    "a special name": "local t = {__class__ = 1} note(t.__class__)",
    "a global": "local t = {x = 1} G = t note(G.x)",
    "a wait for collection": """local done = false
        setmetatable({}, {["__" .. "gc"] = function() done = true end})
        repeat local t = {x = 1} until done note(done)""",
}


def agree(text, tmp_path, role="script"):
    expected = real_log(text)
    for form in ("plain", "run"):
        assert our_log(text, role, form, tmp_path) == expected, form


@pytest.mark.parametrize(("code", "text"), NATIVE.items(), ids=NATIVE)
def test_a_proven_table_has_a_native_form(code, text, tmp_path):
    agree(PROLOGUE + text, tmp_path)
    readable = intopy.transpile(PROLOGUE + text)
    assert code in readable
    assert not MAKES_A_TABLE.search(readable)


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_any_other_stays_a_table(text, tmp_path):
    agree(PROLOGUE + text, tmp_path, "main")
    made = re.search(r"^ *t(?:: \w+)? = (.*)", intopy.transpile(PROLOGUE + text), re.M)
    assert MAKES_A_TABLE.match(made[1]) or "_record(" in made[1]


def test_each_shape_is_decided_apart():
    text = "local kept, shown = {1}, {{2}} print(kept[1], shown[1])"
    readable = intopy.transpile(text)
    assert "kept: list[int] = [1]" in readable
    assert "shown: list[Table] = [new_table(2)]" in readable


def test_a_library_has_only_tables():
    assert "t = new_table(1)" in intopy.transpile("local t = {1} x = #t", library=True)


@pytest.mark.parametrize(
    ("use", "is_list"),
    [("t[i] + 1", True), ("t[i] or 1", False)],
    ids=["needs", "tests"],
)
def test_optimised_code_keeps_a_table_whose_reads_may_often_miss(use, is_list):
    text = f"local t = {{1, 2}} for i = 1, 9 do print({use}) end"
    assert ("t = [1, 2]" in intopy.transpile(text, optimise=True)) == is_list
    assert "t: list[int] = [1, 2]" in intopy.transpile(text)


def test_a_coroutine_that_only_a_record_holds_stays_alive(tmp_path):
    text = """local kept = {}
        for i = 1, 2500 do
          local function body() coroutine.yield() return i end
          local task = {step = coroutine.wrap(body)}
          task.step()
          if i % 500 == 0 then kept[#kept + 1] = task end
        end
        for _, task in ipairs(kept) do note(task.step()) end"""
    assert "class Task(Record)" in intopy.transpile(PROLOGUE + text)
    agree(PROLOGUE + text, tmp_path)


def test_generated_programs_agree_with_real_lua(tmp_path):
    for seed in range(25):
        agree(program(seed), tmp_path)


def test_what_lua_leaves_open_is_as_it_is_for_tables(tmp_path):
    """The order of `pairs`, and the length of a list with a gap."""
    for seed in range(15):
        text = program(seed, is_portable=False)
        expected = our_log(text, "library", "plain", tmp_path)
        for form in ("plain", "run"):
            assert our_log(text, "script", form, tmp_path) == expected, (seed, form)


def test_a_loop_does_not_fill_a_table_that_each_turn_makes(tmp_path):
    text = """for i = 1, 3 do
          local t = {} t[i] = i arg[i] = tostring(t[i]) .. tostring(t[1])
        end"""
    for form in ("plain", "run"):
        assert our_log(text, "script", form, tmp_path) == ["11", "2nil", "3nil"]


def test_generated_programs_have_each_form():
    readable = "".join(intopy.transpile(program(seed)) for seed in range(6))
    assert all(form in readable for form in ("list[", "dict[", "(Record)", "new_table"))


def test_a_stored_program_with_records_can_be_required(workspace):
    text = "local node = {n = 1} node.next = {n = 2, next = node} print(node.next.n)"
    code = intopy.transpile(text)
    assert "(Record)" in code
    (workspace / "stored.py").write_text(code)
    words = [sys.executable, "-m", "intopy", "run", "-e", "require 'stored'"]
    assert subprocess.run(words, capture_output=True, text=True).stdout == "2\n"
