import json

import pytest
from command_line import intopy, write

from intopy.cli import main
from intopy.languages.lua.language import Lua

pytestmark = pytest.mark.usefixtures("workspace")


def test_errors_fail_and_warnings_do_not():
    write({"bad.lua": "local n = 1\nn()\n", "odd.lua": "vim.cmd(hs)"})
    status, output, errors = intopy("check", "bad.lua")
    assert status == 1
    assert output.startswith("bad.lua:2:1: error: cannot call 'n', which is a number")
    assert errors == "intopy: checked 1 file: 1 error, 0 warnings\n"
    status, output, _ = intopy("check", "odd.lua")
    assert (status, output.count("[undefined-global]")) == (0, 2)
    assert intopy("check", "odd.lua", "--globals", "vim,hs")[:2] == (0, "")


def test_json():
    status, output, errors = intopy(
        "check", "-", "--format", "json", input="local s = 'é' .. prnt"
    )
    assert (status, errors) == (0, "")
    assert json.loads(output) == [
        {
            "file": "stdin",
            "line": 1,
            "column": 18,
            "end_line": 1,
            "end_column": 22,
            "severity": "warning",
            "code": "undefined-global",
            "message": "nothing defines the global 'prnt'",
            "hint": "did you mean 'print'?",
            "related": [],
        }
    ]


def test_one_bad_file_stops_no_other():
    write({"src/a.lua": "x = = 1", "src/b.lua": "f(#1)", "src/c/d.lua": "f = print"})
    write({"src/notes.txt": "not Lua"})
    status, output, errors = intopy(
        "check", "src", "src/b.lua", "absent.lua", "--format=json"
    )
    assert status == 1
    assert [each["file"] for each in json.loads(output)] == ["src/a.lua", "src/b.lua"]
    assert "cannot read absent.lua" in errors


def test_nothing_to_check_is_a_failure():
    write({"src/notes.txt": ""})
    assert intopy("check", "src") == (1, "", "intopy: found no source files in src\n")
    assert intopy("check", "src/notes.txt")[0] == 2


def test_a_language_without_checks_gets_syntax_errors(monkeypatch):
    monkeypatch.delattr(Lua, "check")
    write({"parses.lua": "return #1", "broken.lua": "return ("})
    assert main(["check", "parses.lua"]) == 0
    assert main(["check", "broken.lua"]) == 1
