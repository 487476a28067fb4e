"""Globals become variables, although dynamic code could look for them."""

from pathlib import Path

from command_line import not_under_wine

from intopy.emit.ports import Run
from intopy.host.porting.port import Request, port
from intopy.host.porting.runs import run_module

pytestmark = not_under_wine

MAIN = """
function double(n) return 2 * n end
function triple(n) return 3 * n end
local scope = setmetatable({}, { __index = _G })
print(double(2), scope.triple(2))
if arg[1] == "read" then print(scope["dou" .. "ble"](4)) end
if arg[1] == "store" then load(arg[2])() print(double(5)) end
"""


def ported(*arguments):
    Path("lua").mkdir()
    Path("lua/main.lua").write_text(MAIN)
    port(Request(Path("lua"), Path("ported"), [Run("main.lua", arguments)]))
    return Path("ported/main.py").read_text()


def output(*arguments):
    ended = run_module(Path.cwd(), "ported.main", list(arguments), Path.cwd(), 60)
    return ended.output, ended.status


def test_a_use_that_no_run_made_raises(workspace):
    assert 'reserve_globals("double")' in ported()
    assert output("store", "other = 1") == ("4\t6\n10\n", 0)
    assert output("store", "double = math.abs") == ("4\t6\n", 1)
    assert output("read") == ("4\t6\n", 1)
    assert output("store", "print(rawget(_G, 'other'))") == ("4\t6\nnil\n10\n", 0)
    for code in (
        "print(rawget(_G, 'double'))",
        "rawset(_G, 'double', math.abs)",
        "next(_G)",
        "for _ in next, _G do end",
    ):
        assert output("store", code) == ("4\t6\n", 1)


def test_a_run_that_needs_them_keeps_them_global(workspace):
    assert "reserve_globals" not in ported("read")
    assert output("store", "double = math.abs") == ("4\t6\n5\n", 0)
