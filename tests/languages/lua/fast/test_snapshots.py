"""Each optimisation fires. A snapshot holds a source's IR, and then its `-O` code.

A source's first line names code that only its optimisation gives, so that updating a
snapshot can't hide the loss of one. `make golden` updates them.
"""

import os
import textwrap
from pathlib import Path

import pytest

import intopy
from intopy.languages.lua.language import LANGUAGE

SOURCES = sorted((Path(__file__).parent / "snapshots").glob("*.lua"))
each_source = pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)


def parts_of(path):
    heading, text = path.read_text().split("\n", 1)
    return heading.removeprefix("-- Gives: "), text


def optimised(text):
    """The function that the source defines, without the module around it."""
    module = intopy.transpile(text, optimise=True, library=True)
    start, end = module.index("        def f"), module.index("        _ENV.f = ")
    return textwrap.dedent(module[start:end]).strip() + "\n"


@each_source
def test_the_optimisation_fires(path):
    expected, text = parts_of(path)

    assert expected in optimised(text)
    assert expected not in intopy.transpile(text, library=True)


@each_source
def test_the_snapshot_is_current(path):
    _, text = parts_of(path)
    ir = LANGUAGE.dump_ir(LANGUAGE.read(path.name, text.encode()))
    found, snapshot = f"{ir.rstrip()}\n\n{optimised(text)}", path.with_suffix(".txt")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(found)

    assert found == snapshot.read_text()
