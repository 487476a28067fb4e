"""`python -m bench --against` runs each side on its own checkout's intopy."""

import re
import shutil
from xml.etree import ElementTree

import pytest
from command_line import ROOT, not_on_windows, output_of, python, write

from bench.chart import overview
from bench.luajit import respell
from bench.measure import Cost, Failure
from bench.report import Results

pytestmark = not_on_windows("has no fork, which the benchmark's launcher uses")


def compare(other, *names):
    return python("-m", "bench", "--against", other, "--repeat=2", *names, cwd=ROOT)


def test_a_slower_checkout_gives_a_ratio_below_one(workspace):
    shutil.copytree(ROOT / "src", "src", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "stubs", "stubs")
    with open("src/intopy/__init__.py", "a") as file:
        file.write("import time\nwhile time.process_time() < 3: pass\n")
    report = output_of(compare(workspace, "trees"))
    seconds, ratio = re.search(r"\| trees \| (\S+) \| (\S+) \|", report).groups()
    assert float(seconds) >= 3
    assert float(ratio) < 1


@pytest.mark.parametrize("name", ["trees", "compiler"])
def test_a_broken_checkout_is_reported(name, workspace):
    write({"src/intopy/__init__.py": "raise SystemExit(7)"})
    status, output, _ = compare(workspace, name)
    assert status == 1
    assert re.search(rf"- Failed: {name}\W+other: exit status 7", output)


def test_a_folder_that_is_no_checkout_is_an_error(workspace):
    status, _, errors = compare(workspace)
    assert status == 2
    assert "is not a checkout of intopy" in errors


def test_respelling_for_luajit_keeps_precedence_and_strings():
    source = 'x = a + b * c // -d, "//" .. (~e & f | g << 1) -- a // b'
    assert respell(source) == (
        'x = a + math.floor((b * c) / (-d)), "//" .. '
        "(_G.bit.bor(_G.bit.band(_G.bit.bnot(e), f), _G.bit.lshift(g, 1)))"
        " -- a // b"
    )


def test_the_overview_gives_each_sides_geometric_mean():
    def outcomes(seconds):
        return {"lua": Cost(2, 0), "build": Cost(seconds, 0), "port": Failure()}

    results = Results("All", [*outcomes(1)], {"a": outcomes(2), "b": outcomes(0.5)})
    words = [*ElementTree.fromstring(overview([results])).itertext()]
    words = [word for word in words if word.strip()]
    assert words[-4:] == ["intopy build", "0.50", "a: 1.00", "b: 0.25"]
