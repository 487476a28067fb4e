"""A port's files are Python's own, unless dynamic code gets one."""

import subprocess
from pathlib import Path

import pytest
from command_line import not_under_wine

from intopy.emit.ports import Run
from intopy.host.porting.port import Request, port
from intopy.host.porting.runs import run_module

pytestmark = not_under_wine

MAIN = r"""
local out = assert(io.open("notes.txt", "w"))
out:write("thé ", 2, "\r\n\n", "no end")
out:close()
if arg[2] then out:close() end

local file, problem, code = io.open(arg[1], "rb")
if not file then return print(problem, code) end
print(file:read() == "thé 2\r")
for line in file:lines() do print("[" .. line .. "]") end
print(file:read("l"), file:read("a") == "")
"""
ARGUMENTS = """
local function at(words, position) return words[position] end
if #arg == 0 then io.stderr:write("usage: ", arg[0], "\\n") os.exit(2) end
if arg[1] == "-v" then table.remove(arg, 1) end
for i, word in ipairs(arg) do io.stdout:write(i, " ", word, "\\n") end
print(#arg, arg[1] or "none")
"""


@pytest.mark.parametrize(
    ("ending", "is_list"), [("", True), ("print(at(arg, #arg - 1) == nil)", False)]
)
def test_the_command_line_as_a_list(ending, is_list, workspace):
    Path("lua").mkdir()
    Path("lua/main.lua").write_text(ARGUMENTS + ending)

    port(Request(Path("lua"), Path("ported"), [Run("main.lua", ("-v", "a", "b"))]))

    assert ("= argv[1:]" in Path("ported/main.py").read_text()) == is_list
    for arguments in (["-v", "c"], ["d"], ["-v"], []):
        assert_same(arguments)


@pytest.mark.parametrize(
    ("ending", "is_plain"), [("file:close()", True), ("print(type(file))", False)]
)
def test_files_read_and_fail_as_in_lua(ending, is_plain, workspace):
    Path("lua").mkdir()
    Path("lua/main.lua").write_text(MAIN + ending, "utf-8")

    port(Request(Path("lua"), Path("ported"), [Run("main.lua", ("notes.txt",))]))

    assert ("open_file(" in Path("ported/main.py").read_text("utf-8")) == is_plain
    for arguments in (["notes.txt"], ["missing.txt"], ["notes.txt", "twice"]):
        assert_same(arguments)


def assert_same(arguments):
    lua = subprocess.run(["lua5.4", "lua/main.lua", *arguments], capture_output=True)
    ended = run_module(Path.cwd(), "ported.main", arguments, Path.cwd(), 60)
    assert (ended.output.encode("latin-1"), ended.status) == (
        lua.stdout,
        lua.returncode,
    )
