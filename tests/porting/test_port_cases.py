"""Golden ports: `cases/NAME/lua` gives `cases/NAME/port`, with nothing demoted.

Each program takes the number of a part, or 0 for all, and an input.
`make golden` renews the ports.
"""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from command_line import not_under_wine

from intopy.emit.ports import Run
from intopy.languages.lua.porting.driver import LuaPorter
from intopy.languages.lua.porting.project import read_project

FOLDER = Path(__file__).parent / "cases"
PARTS = {
    "idioms": 1,
    "library": 1,
    "objects": 7,
    "shapes": 1,
    "traps": 10,
    "unions": 18,
}
RECORDED = "1"
UNRECORDED = ["0", "-1", "2", "5", "6", "70"]

# Runs every part on every input, and ends each output with whether it raised.
DRIVER = """
import runpy, sys
name, parts, *inputs = sys.argv[1:]
for part in range(1, int(parts) + 1):
    for each in inputs:
        sys.argv[:] = ["main.lua", str(part), each]
        try:
            runpy.run_module(name + ".port.main", run_name="__main__")
            status = 0
        except SystemExit as end:
            status = end.code
        except Exception:
            status = 1
        print("raised" if status else "ended", end="\\0", flush=True)
"""

pytestmark = not_under_wine


@cache
def port_of(name):
    source = FOLDER / name / "lua"
    files = {path.name: path.read_bytes() for path in source.glob("*.lua")}
    run = Run("main.lua", ("0", RECORDED))
    porter = LuaPorter(read_project(source, files, [run]))
    porter.record(run)
    return dict(porter.translate(frozenset()).files)


@pytest.mark.parametrize("name", PARTS)
def test_the_port_is_as_recorded(name):
    folder = FOLDER / name / "port"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for path, text in port_of(name).items():
            (folder / path).write_text(text)
    assert {it.name: it.read_text() for it in folder.glob("*.py")} == port_of(name)


@pytest.mark.parametrize("name", PARTS)
def test_any_input_gives_the_result_of_lua_or_raises(name):
    inputs = [RECORDED, *UNRECORDED]
    command = [sys.executable, "-B", "-c", DRIVER, name, str(PARTS[name]), *inputs]
    ported = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True)
    outputs = iter(ported.stdout.split("\0"))
    for part in range(1, PARTS[name] + 1):
        for each in inputs:
            command = ["lua5.4", "main.lua", str(part), each]
            source = FOLDER / name / "lua"
            lua = subprocess.run(command, cwd=source, capture_output=True, text=True)
            output = next(outputs)
            if each == RECORDED or not output.endswith("raised"):
                assert (output, lua.returncode) == (lua.stdout + "ended", 0), command


def test_ruff_accepts_the_ports():
    ports = [f"{name}/port" for name in PARTS]
    command = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--no-cache",
        *ports,
    ]
    checked = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_mypy_accepts_the_ports():
    packages = [option for name in PARTS for option in ("-p", f"{name}.port")]
    cache = Path(__file__).parents[2] / ".mypy_cache" / "ports"
    command = [sys.executable, "-m", "mypy", "--strict", f"--cache-dir={cache}"]
    command += ["--config-file=", "--follow-imports=silent", *packages]
    checked = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
