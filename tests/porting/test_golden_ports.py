"""Each line of `golden/ports/cases.txt` is a port, whose package is recorded there.

`make golden` records them again.
"""

import os
import shlex
import shutil
from pathlib import Path

import pytest
from command_line import ROOT, command, intopy, listing, not_under_wine, output_of

CASES = (ROOT / "golden" / "ports" / "cases.txt").read_text().splitlines()


def files_of(folder):
    names = (name for name in listing(folder) if "__pycache__" not in name)
    return {name: (folder / name).read_text("utf-8") for name in names}


@not_under_wine
@pytest.mark.parametrize("case", CASES, ids=lambda case: Path(case.split()[2]).name)
def test_a_port_matches_its_record(case, tmp_path):
    source, _, record, _, run = shlex.split(case)
    record, package = ROOT / record, tmp_path / Path(record).name

    output_of(intopy("port", source, "-o", str(package), "--run", run, cwd=ROOT))

    if os.environ.get("UPDATE_SNAPSHOTS"):
        shutil.rmtree(record, ignore_errors=True)
        shutil.copytree(package, record)
    assert files_of(package) == files_of(record)
    folder = ROOT / source if (ROOT / source).is_dir() else (ROOT / source).parent
    (expected,) = (record / "golden").glob("*.out")
    assert expected.read_text() == output_of(
        command(["lua5.4", *run.split()], cwd=folder)
    )
