"""`python -m bench --against` runs each side on its own checkout's intopy."""

import re
import shutil

import pytest
from command_line import ROOT, not_on_windows, output_of, python, write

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
