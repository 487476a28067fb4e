"""Python's own values in a generated file that someone has edited."""

import pytest
from command_line import output_of, python, write

import intopy
from intopy.runtime.lua.loader.edited_values import lua_value

LIBRARY = """
local M = {}
function M.give(n) return "EDIT" end
function M.keep(n) M.kept = "EDIT" return M.kept end
function M.keyed(n) M[n] = "EDIT" return M[n] end
function M.build(n) local t = {"EDIT"} M.built = t return M.built[1] end
function M.pass(n, f) return (f("EDIT")) end
function M.several(n) return "EDIT", n end
function M.field(n) M.built = {on = "EDIT"} return M.built.on end
function M.global(n) rawset(M, "raw", "EDIT") return M.raw end
function M.inner(n) return (M.pass(n, function() return "EDIT" end)) end
return M
"""
PROBE = """
local m = require "m"
for name in ("give keep keyed build pass several field global inner"):gmatch "%a+" do
  local _, value = pcall(m[name], 5, function(v) return v end)
  -- What is stored must be right even where the edited file never reads it back.
  for _, it in ipairs {m, m.built} do
    for _, v in pairs(it) do assert(it == m or type(v) ~= "function" or v(0)) end
  end
  print(type(value), type(value) == "function" and value(0) or value)
end
"""
WAYS = ["require", "import", "function form"]


def edit(source, name, expression):
    text = intopy.transpile(source, name=f"{name}.lua")
    assert '"EDIT"' in text
    write({f"{name}.py": text.replace('"EDIT"', expression)})


def probe(way, expression):
    edit(
        "if not _G then return end" * (way == "function form") + LIBRARY,
        "m",
        expression,
    )
    write({"probe.py": intopy.transpile(PROBE, name="probe.lua")})
    arguments = ["probe.py"] if way == "require" else ["-c", "import m, probe"]
    lines = output_of(python(*arguments)).splitlines()
    assert len(lines) == 9
    return lines


@pytest.mark.parametrize(
    ("way", "expression", "shown"),
    [
        *[(way, "n == 0", "boolean\tfalse") for way in WAYS],
        ("require", "chr(8364)", "string\t€"),
        ("require", '"thé"', "string\tthé"),
        ("import", 'f"é{n}€"', "string\té5€"),
        ("require", "b'\\xc3\\xa9'", "string\té"),
        ("require", "(lambda x: x == 0)", "function\ttrue"),
    ],
)
def test_what_has_one_meaning_is_converted(workspace, way, expression, shown):
    assert set(probe(way, expression)) == {shown}


@pytest.mark.parametrize(
    ("way", "expression", "reason"),
    [
        *[(way, "[n]", "list is not a Lua value; make a table") for way in WAYS],
        ("require", "dict(a=n)", "dict is not a Lua value"),
        ("require", "object()", "object is not a Lua value"),
        ("require", "1 << 64", "int past 64 bits"),
        ("require", "chr(233) + chr(8364)", "str mixes bytes with text"),
    ],
)
def test_all_else_is_an_error_at_its_line(workspace, way, expression, reason):
    for line in probe(way, expression):
        assert "m.py:" in line and f": a Python {reason}" in line


def test_a_main_program_is_checked_and_its_own_python_is_not(workspace):
    source = """
        local t, flag = {[true] = "yes"}, _G.absent or "EDIT"
        local function down(n) if n == 0 then return flag end return t.down(n - 1) end
        t.down = down
        print(flag and 1 or 2, not flag, t[flag], down(600000))"""
    edit(source, "main", "len({'é': [True]}['é']) > 1")
    assert output_of(python("main.py")) == "2\ttrue\tnil\tfalse\n"


def test_an_imported_top_level_is_converted_once_it_ends(workspace):
    source = 'local M = {inner = {on = "EDIT"}} return M'
    edit(source, "good", "1 > 2"), edit(source, "bad", "[]")
    code = """if True:
        import good, intopy.lua
        try:
            import bad
        except intopy.lua.LuaError as error:
            print(good.inner.on, str(error).partition("bad.py")[2])"""
    assert output_of(python("-c", code)).startswith("False : a Python list is not")


@pytest.mark.parametrize(
    ("statements", "subject"),
    [
        ('print(label {unit = "EDIT", 1})', "as_string"),
        ('print(label {unit = "EDIT"})', "Options.unit"),
        ('local t = {unit = "m"} t.unit = "EDIT" print(label(t))', "Options.unit"),
    ],
)
def test_a_broken_proof_is_an_error(workspace, statements, subject):
    source = f"local function label(options) return options.unit end {statements}"
    edit(source, "main", "1 > 2")
    status, _, errors = python("main.py")
    assert status == 1 and f"{subject} got a boolean value" in errors


@pytest.mark.parametrize("size", [1, 100_000])
def test_bytes_stay_and_text_is_encoded_at_any_length(size):
    assert lua_value("\xe9" * size) == "\xe9" * size
    assert lua_value("a" * size + "€") == "a" * size + "\xe2\x82\xac"


def test_an_unedited_file_gets_no_checks(workspace):
    write({"m.py": intopy.transpile(LIBRARY, name="m.lua")})
    code = (
        "import m, sys; print('intopy.runtime.lua.loader.edited_code' in sys.modules)"
    )
    assert output_of(python("-c", code)) == "False\n"


def test_a_literal_that_goes_into_a_record_is_text(workspace):
    source = """local cup = {drink = "EDIT", size = "small"}
        cup.size = "EDIT" print(cup.drink, #cup.size)"""
    assert "Cup(" in intopy.transpile(source)
    edit(source, "p", '"thé"')
    assert output_of(python("p.py")) == "thé\t4\n"
