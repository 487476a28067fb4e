"""A Python that intopy doesn't know gives right results, or a clear error."""

import sys

import pytest
from command_line import output_of, python, write

from intopy.runtime.cpython.assumptions import check_assumptions

# Python's own modules have read the real version by then.
DISGUISE = """
import collections, dis, opcode, sys
Version = collections.namedtuple("Version", "major minor micro releaselevel serial")
real = sys.version_info
sys.version_info = Version(*real[:3], "alpha", 1)

def rename(name, steps=dis.Bytecode.__iter__):
    dis.Bytecode.__iter__ = lambda self: (
        step._replace(opname="NEW") if step.opname == name else step
        for step in steps(self)
    )
"""
COMMAND = "from intopy.cli import main; sys.exit(main(['run', 'm.lua']))"
CHANGES = {
    "the bytecode of tail calls": "opcode.opmap = {**opcode.opmap, 'RETURN_VALUE': 0}",
    "the bytecode of loops": "opcode.opname[opcode.opmap['FOR_ITER']] = 'NEXT'",
    "the bytecode of stores": "rename('STORE_ATTR')",
    "its recursion limit": "sys.getrecursionlimit = lambda: 100",
    "it is not CPython": "sys.implementation.name = 'other'",
}


def test_the_assumptions_hold_here():
    check_assumptions()


def test_a_known_python_checks_nothing():
    script = "import sys, intopy.runtime.lua; print(*sys.modules)"
    is_checked = "cpython.assumptions" in output_of(python("-c", script))
    assert is_checked == (sys.version_info.releaselevel != "final")


def test_an_unknown_python_that_is_alike_runs_programs(workspace):
    write({"m.lua": "print(1 + 1)"})
    assert output_of(python("-c", DISGUISE + COMMAND)) == "2\n"


@pytest.mark.parametrize("subject", CHANGES)
def test_one_that_differs_is_refused(subject, workspace):
    write({"m.lua": "print(1 + 1)"})
    script = f"{DISGUISE}{CHANGES[subject]}\n"
    status, output, errors = python("-c", script + COMMAND)
    assert (status, output, errors.count("\n")) == (1, "", 1) and subject in errors
    assert (
        "ImportError: this intopy"
        in python("-c", script + "import intopy.runtime.lua")[2]
    )
