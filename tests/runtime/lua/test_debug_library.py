"""Programs that look at the stack print what Lua prints, in every form."""

import subprocess
import sys
from pathlib import Path

import pytest

import intopy

CASES = sorted((Path(__file__).parent / "debug_cases").glob("*.lua"))
every_form = pytest.mark.parametrize("form", ["run", "file", "optimised"])

REAL_LUA = """
from lupa.lua54 import LuaRuntime
LuaRuntime().execute("dofile('case.lua') io.stdout:flush()")
"""


def python(folder, *arguments):
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=300)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout.decode().splitlines()


def ours(source, form, folder, edit=str):
    if form == "run":
        (folder / "case.lua").write_text(source)
        return python(folder, "-m", "intopy", "run", "case.lua")
    text = intopy.transpile(source, name="case.lua", optimise=form == "optimised")
    (folder / "case.py").write_text(edit(text), encoding="utf-8")
    return python(folder, "case.py")


def agree(source, form, folder):
    (folder / "case.lua").write_text(source)
    expected = python(folder, "-c", REAL_LUA)
    assert expected and ours(source, form, folder) == expected


@every_form
@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_a_case_agrees_with_lua(case, form, tmp_path):
    agree(case.read_text(), form, tmp_path)


def nested(opening, count, innermost):
    openings = (opening.replace("#", str(number)) for number in range(count))
    return "\n".join([*openings, innermost, *["end"] * count, ""])


DEEP_PROGRAM = """
local function deep(n, again)
  {loops}
  ::out:: return 'out'
end
print(deep(-1), coroutine.wrap(pcall)(deep, 3, deep))

local closed = 0
local closer = setmetatable({{}}, {{__close = function() closed = closed + 1 end}})
local function closing() {closes} return closed, 2 end
print(closing())
print(closed)

local function pick(n) if not n then {chain} end end
print(pick(149), pick(-1))
{conditions}
{functions}
print(pcall(function() for i = 0, 59 do _G['f' .. i](i) end end))
"""
INNERMOST = """
if n < 0 then goto out elseif n > 0 then return again(n - 1, again) end
print(debug.traceback())
n.x = 1
"""


@every_form
def test_deep_nesting_keeps_levels_and_jumps(form, tmp_path):
    source = DEEP_PROGRAM.format(
        loops=nested("for i# = 1, 1 do", 45, INNERMOST),
        closes="".join(f"local c{number} <close> = closer\n" for number in range(190)),
        chain="".join(f"elseif n == {n} then return {n}\n" for n in range(150)),
        conditions=nested("if closed > # then", 140, "print(pcall(error, 'top', 2))"),
        functions=nested("function f#(x#)", 60, "x3 = x3 + x59 error(x3 .. '', 2)"),
    )
    agree(source, form, tmp_path)


def test_a_deep_tail_call_takes_no_stack(tmp_path):
    loops = nested("while n > 0 do", 25, "return again(n - 1, again)")
    source = f"local function f(n, again) {loops} return n end print(f(5e5, f))"
    agree(source, "run", tmp_path)


def test_a_handler_sees_the_stack_that_overflowed(tmp_path):
    source = (
        "local function endless()\n  return 1 + endless()\nend\n"
        "print(select(2, xpcall(endless, debug.traceback)))"
    )
    lines = ours(source, "run", tmp_path)
    assert lines[0] == "case.lua:2: stack overflow"
    assert lines[2] == "\tcase.lua:2: in upvalue 'endless'"
    assert lines[12].startswith("\t...\t(skipping ")
    assert lines[-3:] == [
        "\t[C]: in function 'xpcall'",
        "\tcase.lua:4: in main chunk",
        "\t[C]: in ?",
    ]


def test_an_edited_file_reports_its_own_name_and_lines(tmp_path):
    source = "local _, message = pcall(function() error('marker') end) print(message)"
    [message] = ours(source, "file", tmp_path, edit=lambda text: text + "# edited\n")
    lines = (tmp_path / "case.py").read_text().splitlines()
    number = next(at for at, line in enumerate(lines, 1) if "marker" in line)
    assert message.endswith(f"case.py:{number}: marker")


def test_a_loaded_module_form_has_an_environment_of_its_own(tmp_path):
    (tmp_path / "other.py").write_text(
        intopy.transpile("return answer", name="other.lua", library=True)
    )
    source = """
        local chunk = loadfile('other.lua')
        print(debug.setupvalue(chunk, 1, {answer = 3}), chunk())
    """
    assert ours(source, "run", tmp_path) == ["_ENV\t3"]


def test_a_dump_loads_in_another_process_unless_damaged(tmp_path):
    source = "io.open('saved', 'wb'):write(string.dump(function(t) return t.rare end))"
    ours(source, "run", tmp_path)
    source = """
        print(loadfile('saved')({}))
        local text = io.open('saved', 'rb'):read('a')
        print(load(text:sub(1, -2) .. string.char(text:byte(-1) ~ 1), '=saved'))
    """
    refusal = "nil\tsaved: bad binary format (corrupted chunk)"
    assert ours(source, "run", tmp_path) == ["nil", refusal]


def test_what_is_not_offered_says_so(tmp_path):
    source = """
        print(select(2, pcall(debug.sethook, print, 'l')))
        print(select(2, pcall(debug.getlocal, 1, 1)))
        print(select(2, pcall(debug.setlocal, 1, 1, 0)))
        print(select(2, pcall(debug.debug)))
    """
    assert [line.partition(" (")[0] for line in ours(source, "run", tmp_path)] == [
        f"'debug.{name}' is not available in intopy"
        for name in ("sethook", "getlocal", "setlocal", "debug")
    ]


@every_form
def test_a_function_that_a_level_gave_can_still_be_freed(form, tmp_path):
    source = """
        local weak = setmetatable({}, {__mode = 'k'})
        local function note(f) local found = f() weak[found] = true end
        local function make(n)
          note(function() n = n + 1 return debug.getinfo(1, 'f').func end)
        end
        make(1)
        collectgarbage()
        print(next(weak))
    """
    agree(source, form, tmp_path)
