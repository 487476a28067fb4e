"""Running a package's golden checks on its build, before that is put in place."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Final, NamedTuple
from xml.etree import ElementTree

from intopy.host.building.files import File, write_files
from intopy.host.building.native.workers import portable_environment, results_of
from intopy.host.errors import Failure
from intopy.host.sources import BUILT_FROM, PORT_CHECKS

# Lines at each end of a failure: its first difference, and the end of any traceback.
_SHOWN: Final = 20


class ChecksFailed(Failure):
    def __init__(self, message: str, details: str) -> None:
        super().__init__(message)
        lines = details.splitlines()
        if (hidden := len(lines) - 2 * _SHOWN) > 1:
            lines[_SHOWN:-_SHOWN] = [f"... and {hidden} more lines ..."]
        self.details = "\n".join(lines)


class _Outcome(NamedTuple):
    passed: int
    # What pytest says of the first that failed.
    failure: str | None


def run_checks(
    built: Mapping[str, File],
    sources: Mapping[str, File],
    source: Path,
    name: str,
    work: Path,
) -> int:
    """How many passed. They run on copies, since a program may write files."""
    if PORT_CHECKS not in sources:
        return 0
    passed, failure = _run(built, source, work / "built" / name)
    if failure is None:
        return passed
    if _run(sources, source, work / "source" / name).failure is None:
        raise ChecksFailed("a golden check fails on the build alone", failure)
    raise ChecksFailed(
        f"a golden check fails on the source too (if that is meant, run: pytest"
        f" {source} --update-golden)",
        failure,
    )


def _run(files: Mapping[str, File], source: Path, copy: Path) -> _Outcome:
    write_files(copy, files)
    environment = portable_environment() | {
        BUILT_FROM: os.path.abspath(source),
        "PYTEST_ADDOPTS": "",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    [outcome] = results_of(_pytest, (copy, environment), copy.parent)
    return outcome


def _pytest(job: tuple[Path, dict[str, str]]) -> Iterator[_Outcome]:
    """In a worker, so that Ctrl-C stops the programs that pytest starts."""
    copy, environment = job
    settings, report = copy.parent / "pytest.ini", copy.parent / "report.xml"
    settings.write_text("[pytest]\n")
    ended = subprocess.run(
        [sys.executable, "-P", "-m", "pytest", "--exitfirst", "--tb=short"]
        + ["--quiet", f"--junitxml={report}", f"{copy.name}/{PORT_CHECKS}"],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    printed = ended.stdout.decode(errors="replace")
    cases = [*ElementTree.parse(report).iter("testcase")] if report.exists() else []
    failures = (it.text for case in cases for it in case if it.tag != "skipped")
    # pytest's 5 means that it found no test.
    failure = None if ended.returncode in (0, 5) else next(failures, None) or printed
    yield _Outcome(sum(len(case) == 0 for case in cases), failure)
