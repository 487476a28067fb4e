"""The golden Lua programs, ported and then built, print what lua5.4 printed.

`make port-programs` ports each one alone. The usual run ports a few, as one project.
"""

import os
import shutil
from itertools import product
from pathlib import Path

import pytest
from built_packages import build
from command_line import ROOT, not_under_wine

from intopy.emit.ports import Run
from intopy.host.porting.port import Request, port
from intopy.host.porting.runs import run_module

FOLDER = ROOT / "golden" / "lua"
PROGRAMS = sorted(path.with_suffix(".lua") for path in FOLDER.rglob("*.out"))
QUICK = ["closures_in_loops", "error_lines", "multiple_results"]

pytestmark = not_under_wine


def check(source, programs):
    report = port(Request(source, Path("ported"), [Run(it.name) for it in programs]))

    assert report.warnings == []
    built = build("ported", Path("built").resolve(), interpreted=None)
    failures = [
        it
        for it in built.report["interpreted"].values()
        if "fail" in it or "refuses" in it
    ]
    assert failures == []
    for program, folder in product(programs, (Path.cwd(), built.folder)):
        ended = run_module(folder, f"ported.{program.stem}", [], folder, 240)
        assert (ended.status, ended.errors) == (0, "")
        assert (
            ended.output.encode("latin-1") == program.with_suffix(".out").read_bytes()
        )


def test_a_few_programs_as_one_project(workspace):
    programs = [FOLDER / f"{name}.lua" for name in QUICK]
    os.mkdir("lua")
    for program in programs:
        shutil.copy(program, "lua")
    check(Path("lua"), programs)


if os.environ.get("PORT_EVERY_PROGRAM"):

    @pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
    def test_each_program(program, workspace):
        check(Path(shutil.copy(program, ".")), [program])
