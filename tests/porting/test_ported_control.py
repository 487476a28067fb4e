"""Errors and coroutines in ports. Each `.out` file is what lua5.4 printed."""

import subprocess
import sys
from pathlib import Path

import pytest
from command_line import not_under_wine

from intopy.emit.ports import Run
from intopy.languages.lua.porting.driver import LuaPorter
from intopy.languages.lua.porting.project import read_project

FOLDER = Path(__file__).parent / "control"
PROGRAMS = sorted(path.stem for path in FOLDER.glob("*.lua"))

pytestmark = not_under_wine


def write_port(folder, name, source):
    """With no record and no verification, which could hide a wrong form."""
    file = f"{name}.lua"
    porter = LuaPorter(read_project(folder, {file: source}, [Run(file)]))
    (folder / f"{name}_port").mkdir()
    for path, text in porter.translate(frozenset()).files.items():
        (folder / f"{name}_port" / path).write_text(text)


def run(folder, name):
    command = [sys.executable, "-B", "-m", f"{name}_port.{name}"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def ports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("control")
    for name in PROGRAMS:
        write_port(folder, name, (FOLDER / f"{name}.lua").read_bytes())
    return folder


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_port_prints_what_lua_does(ports, name):
    ended = run(ports, name)

    assert (ended.stdout, ended.stderr) == ((FOLDER / f"{name}.out").read_text(), "")


def test_plain_uses_need_none_of_the_runtime(ports):
    raising = (ports / "raising_port" / "raising.py").read_text()
    yielding = (ports / "yielding_port" / "yielding.py").read_text()
    iterating = (ports / "iterating_port" / "iterating.py").read_text()

    assert "return enumerate(letters, 1)" in iterating
    assert "pcall(" not in raising
    assert "protection" not in raising
    assert "intopy.runtime" not in yielding
    assert "def doubled(n: int)" in yielding


@pytest.mark.parametrize(
    "source",
    [
        # Lua's message names the variable.
        "local function f(t) return t.x end print(pcall(function() f(_G.none) end))",
        "local f = _G.none or function() return _G.none + 1 end print(pcall(f))",
        # Lua gives the line of whichever call fails.
        "local function f(n) if n > 1 then error('x', 2) end end\n"
        "print(pcall(function() f(1)\nf(2) end))",
        # Lua fails to resume it again, where Python's loop would be empty.
        "local g = coroutine.wrap(function() coroutine.yield(1) end)\n"
        "for _ = 1, 2 do for _ in g do end end print('on')",
    ],
)
def test_a_port_raises_where_it_cannot_do_as_lua_does(tmp_path, source):
    write_port(tmp_path, "main", source.encode())
    ended = run(tmp_path, "main")

    assert (ended.returncode, ended.stdout) == (1, "")
    assert "PortError" in ended.stderr
