import importlib
import inspect
import re
import sys
import traceback
from pathlib import Path
from unittest import mock

import pytest
from command_line import ROOT, not_under_wine, output_of, python, write

import intopy
from intopy.lua import LuaError, LuaRuntime, to_python

LIBRARY = """\
local M = {limit = 3, title = "é", text = {}}
local function add(a, b) return a + (b or 1) end

---Doubles a number.
---@param n integer
---@return integer
function M.double(n) return add(n, n) end

---@param words string[]
---@param mode? "upper"|"lower"
---@return string, integer?
function M.text.join(words, mode)
  if mode then return string[mode](table.concat(words)), #words end
  return (table.concat(words))
end

---@param f fun(n: integer): integer
---@param options table
function M.apply(f, options) return f(options.n) end

---@return string
function M.wrong() return 1 end

function M:raise(by) self.limit = self.limit + by end
function M.len(t) return #t end
function M.fail() error("no") end
M.add = add
for _, name in ipairs({"call", "hidden"}) do M[name] = function() return name end end

---@class Shape
---@field sides integer
local Shape = {}
Shape.__index = Shape
---@param by integer
---@return Shape
function Shape:grow(by) self.sides = self.sides + by return self end

---@class Square: Shape
local Square = setmetatable({}, Shape)
Square.__index = Square
---@return string
function Square.get(self) return "sides: " .. self.sides end

---@return Square?, string?
function M.square(bad)
  if bad then return nil, "bad" end
  return setmetatable({sides = 4}, Square)
end
return setmetatable(M, {__call = function(_, x) return x, true end})
"""
CALLER = """\
import shapes
doubled: int = shapes.double(2) + shapes.limit
text, count = shapes.text.join(["a"], mode="upper")
shapes.apply(lambda n: n, {"n": 1})
shapes.apply(abs, options=[1])
shapes.double("2")  # rejected
shapes.double()  # rejected
shapes.text.join([1])  # rejected
shapes.text.join(["a"], "title")  # rejected
shapes.apply(1, {})  # rejected
count + 1  # rejected
wrong: str = shapes.wrong()  # rejected
square, _ = shapes.square()
square.get()  # rejected
assert square
sides: int = square.grow(by=1).grow(2).sides + len(square.get())
square.grow("1")  # rejected
"""
FORMS = ["plain", "optimised", "function", "source"]


def place(form, name, source):
    if form == "source":
        write({f"{name}.lua": source})
    else:
        if form == "function":
            source = "if not _G then return end " + source
        text = intopy.transpile(
            source, name=f"{name}.lua", optimise=form == "optimised"
        )
        write({f"{name}.py": text})


@pytest.fixture
def load(workspace, monkeypatch):
    monkeypatch.syspath_prepend(workspace)
    before = set(sys.modules)
    intopy.install()
    yield importlib.import_module
    intopy.uninstall()
    for name in set(sys.modules) - before:
        if repr(str(workspace))[1:-1] in repr(sys.modules[name]):
            del sys.modules[name]


@pytest.mark.parametrize("form", FORMS)
def test_a_module_lists_only_its_fields_and_bindings(form, load):
    place(form, "shapes", LIBRARY)
    shapes, found = load("shapes"), {}
    shapes.late = 1
    exec("from shapes import *", {}, found)
    assert set(found) == {
        *("limit", "title", "text", "double", "apply", "wrong", "raise_", "len_"),
        *("fail", "add", "call", "hidden", "square", "late"),
        *("ShapeInstance", "SquareInstance"),
    }
    assert found["limit"] == 3 and found["add"](1) == 2
    assert {name for name in dir(shapes) if name[0] != "_"} == set(found)


@pytest.mark.parametrize("form", FORMS)
def test_a_field_can_be_patched_or_deleted(form, load):
    place(form, "shapes", LIBRARY)
    shapes = load("shapes")
    with mock.patch("shapes.limit", 9):
        assert to_python(shapes)["limit"] == 9
    assert shapes.limit == 3
    del shapes.limit
    assert "limit" not in to_python(shapes)
    with pytest.raises(AttributeError):
        del shapes.limit


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("text", "value"), [("5", 5), ("'é'", "é"), ("true", True)])
def test_a_module_may_be_a_scalar(form, text, value, load):
    place(form, "scalar", f"return {text}")
    assert repr(to_python(load("scalar"))) == repr(value)


@pytest.mark.parametrize("form", FORMS)
def test_fields_are_attributes(form, load):
    place(form, "shapes", LIBRARY)
    shapes = load("shapes")
    assert str(inspect.signature(shapes.double)) == "(n: int) -> int"
    assert shapes.double.__doc__ == "Doubles a number."
    assert (shapes.double(n=4), shapes.add(1), shapes.title) == (8, 2, "é")
    assert shapes.text.join(["a", "b"], "upper") == ("AB", 2)
    assert shapes.text.join(["a"]) == ("a", None)
    assert shapes.apply(str, {"n": 1}) == "1"
    shapes.limit = 5
    shapes.raise_(2)
    assert shapes.limit == to_python(shapes)["limit"] == 7
    assert shapes.len_([1]) == shapes.len([1]) == 1
    assert (shapes.call(), shapes.hidden(), shapes("x")) == (
        "call",
        "hidden",
        ("x", True),
    )
    assert not hasattr(shapes, "absent")
    square, _ = shapes.square()
    assert square.grow(by=1).grow(2).sides == 7 and square.get() == "sides: 7"
    assert to_python(square) == {"sides": 7} and shapes.square(1) == (None, "bad")
    with pytest.raises(LuaError, match="shapes.lua:26: no") as caught:
        shapes.fail()
    shown = "".join(traceback.format_exception(caught.value))
    assert re.search(r'shapes.lua(:26: in|", line 26)', shown)
    assert importlib.reload(shapes).double(1) == 2 and shapes.limit == 3


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("first", [0, 1])
def test_require_and_import_share_a_module(form, first, load):
    names = [f"{form}_{first}_store", f"{form}_{first}_user"]
    place(form, names[0], "return {n = 1}")
    place(form, names[1], f"local s = require '{names[0]}' s.n = s.n + 1 return {{}}")
    load(names[first])
    load(names[1 - first])
    assert load(names[0]).n == 2


@pytest.mark.parametrize("form", FORMS)
def test_a_chunk_runs_once(form, load, capfd):
    place(form, f"{form}_once", "print('ran') io.flush() return {}")
    place(form, f"{form}_needs", f"return {{require '{form}_once'}}")
    load(f"{form}_needs"), load(f"{form}_once")
    assert capfd.readouterr().out == "ran\n"


@pytest.mark.parametrize("form", FORMS)
def test_errors_while_importing_are_converted(form, load):
    place(form, "raises", "if _G then error({why = 'é'}) end return {}")
    place(form, "sinks", "local function f() return 1 + f() end return {f()}")
    with pytest.raises(LuaError) as caught:
        load("raises")
    assert caught.value.value.why == "é" and "raises.lua:1" in caught.value.traceback
    with pytest.raises(LuaError, match="sinks.lua:1: stack overflow"):
        load("sinks")
    assert "raises" not in sys.modules


def test_a_required_module_fails_as_in_lua(load):
    place("plain", "broken", "if _G then error({why = 1}) end return {}")
    place("plain", "careful", "return {e = select(2, pcall(require, 'broken'))}")
    assert load("careful").e.why == 1


def test_a_folder_is_a_package(load):
    write({"kit/init.lua": "return {name = ..., part = require 'kit.part'}"})
    write({"kit/part.lua": "return {n = 1}", "kit/more.lua": "return require 'kit'"})
    write({"duo.lua": "return {name = ...}", "duo/half.lua": "return {name = ...}"})
    write({"own/init.lua": "return {name = ...}", "own/code.py": ""})
    kit = load("kit")
    assert (kit.name, kit.part.n) == ("kit", 1)
    kit.name = "changed"
    assert load("kit.more").name == "changed"
    assert (load("duo").name, load("duo.half").name) == ("duo", "duo.half")
    assert not hasattr(load("own"), "name")


def test_installing_looks_for_no_outside_language():
    code = """if True:
        import contextlib, intopy, sys
        intopy.install()
        with contextlib.suppress(ImportError):
            import nowhere_to_be_found
        print("importlib.metadata" in sys.modules)"""
    assert output_of(python("-c", code)) == "False\n"


@pytest.mark.parametrize("form", FORMS)
def test_full_depth_for_imports(form, load):
    source = "local function f(n) return n > 0 and 1 + f(n - 1) or 0 end"
    place(form, "deep", source + " return {f = f}")
    intopy.install(full_depth=True)
    deep = load("deep")
    assert deep.f(9000) == 9000
    intopy.uninstall()
    with pytest.raises(LuaError, match="stack overflow"):
        deep.f(9000)


def test_require_gets_the_raw_table_and_loads_no_bindings(workspace):
    place("plain", "shapes", LIBRARY)
    place("plain", "main", "print(require('shapes').double(2))")
    _, output, errors = python("-X", "importtime", "main.py")
    assert output == "4\n" and "lua.face" not in errors


@pytest.mark.parametrize("ending", ["return {}", ""])
def test_an_import_from_a_callback_keeps_the_states_apart(load, ending):
    place("plain", "marker", f"string.marked = 1 {ending}")
    lua = LuaRuntime()
    assert lua.execute(
        "(...)('marker') return ('').marked, load('return io')()", load
    ) == (None, None)


def test_a_reload_from_a_callback_keeps_the_states_apart(workspace):
    place("plain", "again", "string.marked = 1 return {}")
    code = """if True:
        import again, importlib, intopy.lua
        print(intopy.lua.LuaRuntime().execute(
            "for i = 1, 50 do (...)(i) end return ('').marked, load('return io')()",
            lambda step: step == 50 and importlib.reload(again)))"""
    assert output_of(python("-c", code)) == "(None, None)\n"


def test_the_hook_hides_no_python_module_and_reports_errors(load):
    write({"both.py": "kind = 'python'", "both.lua": "return {kind = 'lua'}"})
    write({"pack/inner.lua": "return {name = ...}", "bad.lua": "\nx = = 1"})
    write({"fails.lua": "error({code = 2})"})
    assert load("both").kind == "python"
    assert load("pack.inner").name == "pack.inner"
    with pytest.raises(SyntaxError) as syntax:
        load("bad")
    assert (syntax.value.lineno, syntax.value.text) == (2, "x = = 1")
    with pytest.raises(LuaError) as failure:
        load("fails")
    assert failure.value.value.code == 2 and "fails" not in sys.modules


def test_both_kinds_work_in_workers(workspace):
    place("plain", "made", LIBRARY)
    place("source", "found", LIBRARY)
    write({"main.py": """if True:
        import intopy, multiprocessing
        intopy.install()
        import made, found
        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                for module in (made, found):
                    print(pool.map(module.double, [1, 2]), pool.apply(module.hidden),
                          pool.apply(module.text.join, [["a"]]))
    """})
    assert output_of(python("main.py")) == "[2, 4] hidden ('a', None)\n" * 2


ROUND_TRIP = """\
import dkjson
from intopy.lua import to_python

data = {"é": [1, True]}
text = dkjson.encode(data)
assert text == '{"é":[1,true]}'
decoded, _ = to_python(dkjson.decode(text))
assert decoded == data and decoded["é"][1] is True
"""


def check_types(*files):
    options = ["--strict", "--follow-imports=silent", "--cache-dir", "../mypy-cache"]
    strictest = "[mypy-shapes]\ndisallow_any_expr = True\n"
    write({"mypy.ini": f"[mypy]\nmypy_path = {ROOT / 'src'}\n{strictest}"})
    output = python("-m", "mypy", *options, *files)[1]
    return re.findall(r"^(\S+):(\d+): error", output, re.MULTILINE)


@not_under_wine
def test_mypy_sees_the_annotations(workspace):
    place("plain", "shapes", LIBRARY)
    write({"caller.py": CALLER})
    lines = enumerate(CALLER.splitlines(), 1)
    rejected = [("caller.py", str(number)) for number, line in lines if "#" in line]
    assert check_types("caller.py", "shapes.py") == rejected


@not_under_wine
def test_a_typed_script_round_trips_through_dkjson(workspace):
    source = Path("/usr/share/lua/5.1/dkjson.lua")
    if not source.exists():
        pytest.skip("needs Debian's lua-dkjson")
    place("plain", "dkjson", source.read_text())
    write({"script.py": ROUND_TRIP})
    output_of(python("script.py"))
    assert check_types("script.py") == []


@pytest.mark.parametrize("form", FORMS)
def test_an_import_hides_no_field_from_hot_code(form, load):
    place(form, "hot", "local M = {n = 1} M[('new_table'):lower()] = 2 return M")
    hot = load("hot")
    # Fresh code, since Python remembers what each instruction has met.
    assert eval("{hot.new_table for _ in range(100)}", {"hot": hot}) == {2}
    with pytest.raises(AttributeError, match="'hot' has no attribute 'absent'"):
        _ = hot.absent
