"""Lua 5.1, 5.2 and LuaJIT give what their own builds give, where versions differ.

Each line of a file in `older_cases` is a function's body, where `\\n ` starts a line.
A last comment such as `-- not jit` names the versions that are left out: lupa builds
them without POSIX, or they differ in a way that docs/versions.md lists.
"""

from pathlib import Path

import pytest
from comparing import limited_log, our_log, real_log

CASES = Path(__file__).with_name("older_cases")
VERSIONS = ("5.1", "5.2", "jit")
PROLOGUE = """
local log, tostring, select, pcall = arg, tostring, select, pcall
local function show(...)
  local text = ""
  for i = 1, select("#", ...) do text = text .. " " .. tostring((select(i, ...))) end
  log[#log + 1] = text
end
"""


def read_cases(name, version):
    lines = (CASES / f"{name}.txt").read_text().splitlines()
    rows = (line.partition(" -- not ") for line in lines)
    return [case for case, _, others in rows if version not in others.split()]


def differences(name, version, run):
    cases = read_cases(name, version)
    bodies = (case.replace("\\n ", "\n") for case in cases)
    text = PROLOGUE + "".join(f"show(pcall(function() {it} end))\n" for it in bodies)
    rows = zip(cases, run(text), real_log(text, version), strict=True)
    return [row for row in rows if row[1] != row[2]]


@pytest.mark.parametrize(
    ("version", "role", "form"),
    [*((version, "main", "run") for version in VERSIONS), ("5.1", "library", "plain")],
)
@pytest.mark.parametrize("name", sorted(path.stem for path in CASES.iterdir()))
def test_cases(name, version, role, form, workspace):
    def run(text):
        return our_log(text, role, form, workspace, version=version)

    assert differences(name, version, run) == []


@pytest.mark.parametrize("name", ["sequences", "strings"])
def test_cases_under_limits(name):
    def run(text):
        return limited_log(text, version="5.1", max_steps=10**9)

    assert differences(name, "5.1", run) == []
