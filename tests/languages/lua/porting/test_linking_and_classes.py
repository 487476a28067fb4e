"""Small projects: what linking makes of each, and that its port prints what Lua does.

A case in `linking_cases` starts with `=== name`, then has what to expect, and then its
files, each after `--- name`. `has` and `lacks` are pieces of the printed IR.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from command_line import not_on_windows

from intopy.emit.ports import Cause, Run, Unportable
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir.printing import print_program
from intopy.languages.lua.porting.driver import LuaPorter
from intopy.languages.lua.porting.expansion import expand_factories
from intopy.languages.lua.porting.linking import link
from intopy.languages.lua.porting.project import read_project


class Case(NamedTuple):
    expected: list[tuple[str, str]]
    files: dict[str, str]


def read_cases():
    for path in sorted(Path(__file__).with_name("linking_cases").iterdir()):
        for text in re.split("^=== ", path.read_text(), flags=re.M)[1:]:
            head, *files = re.split("^--- ", text, flags=re.M)
            name, *lines = head.splitlines()
            expected = [tuple(line.split(": ", 1)) for line in lines]
            yield name, Case(expected, dict(it.split("\n", 1) for it in files))


CASES = dict(read_cases())


def project_of(files, folder=Path()):
    encoded = {name: text.encode() for name, text in files.items()}
    return read_project(folder, encoded, [Run("main.lua")])


def heading(cls):
    bases = ", ".join(base.name for base in cls.bases)
    return f"{cls.name}({bases})" if bases else cls.name


@pytest.mark.parametrize("name", CASES)
def test_the_linked_program(name):
    program, _, findings = link(expand_factories(project_of(CASES[name].files)))

    printed, reasons = print_program(program), [each.reason for each in findings]
    for kind, text in CASES[name].expected:
        if kind == "classes":
            assert (", ".join(map(heading, program.classes)), reasons) == (text, [])
        elif kind == "finding":
            assert text in "\n".join(reasons)
        elif kind != "port":
            assert (text in printed) == {"has": True, "lacks": False}[kind], printed


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def unverified_port(project):
    porter, demoted = LuaPorter(project), frozenset()
    while True:
        try:
            return porter.translate(demoted).files
        except Unportable as problem:
            assert problem.cause not in demoted
            demoted |= {problem.cause}


RUNNER = """
import json, os, sys
import intopy.ported, intopy.runtime.lua
from differential.ports.forked_runs import run_in_child

results = {}
for name in sys.argv[2:]:
    os.chdir(os.path.join(sys.argv[1], "lua", name))
    sys.path[0] = sys.argv[1]
    results[name] = run_in_child(f"{name}.main", [])
json.dump(results, sys.stdout)
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Each port's status, output and errors, and what lua5.4 printed."""
    if not (os.environ.get("CI") or shutil.which("lua5.4")):
        pytest.skip("needs lua5.4")
    root, printed = tmp_path_factory.mktemp("linking"), {}
    for name, case in CASES.items():
        folder = root / "lua" / name
        write_files(folder, case.files)
        write_files(root / name, unverified_port(project_of(case.files, folder)))
        command = ["lua5.4", "main.lua"]
        printed[name] = subprocess.check_output(command, cwd=folder, text=True)
    command = [sys.executable, "-c", RUNNER, str(root), *CASES]
    ended = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[3]))
    return {name: (*ended[name], printed[name]) for name in CASES}


@not_on_windows("each port runs in a fork")
@pytest.mark.parametrize("name", CASES)
def test_the_port_prints_what_lua_does(name, runs):
    status, output, errors, printed = runs[name]

    if ("port", "may raise") in CASES[name].expected and status:
        assert printed.startswith(output) and errors
    else:
        assert (errors, output, status) == ("", printed, 0)


def test_a_demoted_class_takes_its_family_with_it():
    project = project_of(CASES["constructors_chain"].files)
    causes = [each for each in link(project).causes if each.kind == "class"]

    assert [each.name for each in causes] == ["Parcel", "Express"]
    assert link(project, {causes[1]}).program.classes == []


def test_a_demoted_module_is_loaded_by_lua_and_shares_its_globals():
    program = link(project_of(CASES["globals"].files), {Cause("user.lua", "module")})[0]

    assert [*program.modules] == ["defs.lua", "main.lua"]
    assert 'Store _ENV: table, "greet"' in print_program(program)
    assert [*program.modules["defs.lua"].globals] == ["count"]


def test_comments_follow_what_they_describe():
    text = """
        local unrelated = 1

        -- Holds things.
        local Box = {
          size = 1, -- in litres
        }
        Box.__index = Box
        print(unrelated)

        -- Makers

        -- An empty one.
        function Box.new() return setmetatable({}, Box) end
        Box.colour = "red" -- at first
    """
    program = link(project_of({"main.lua": text})).program

    body = program.modules["main.lua"].chunk.main.body
    (definition,) = (it for it in body if type(it) is linked.DefineClass)
    assert definition.cls.docstring == "Holds things."
    assert definition.cls.initialiser.function.docstring == "An empty one."
    parts = [getattr(it, "text", type(it).__name__) for it in definition.body]
    assert [part.strip() for part in parts if part] == [
        *("DefineAttribute", "in litres", "DefineAttribute", "at first"),
        *("Makers", "DefineMethod"),
    ]
