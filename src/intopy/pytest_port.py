"""What the golden checks of a ported package call. They depend on its signature."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from typing import Final

import pytest

from intopy.host import outputs
from intopy.host.porting import patterns
from intopy.host.porting.runs import Expectation, run_module
from intopy.host.sources import BUILT_FROM

_TIME_LIMIT: Final = 600.0


def check_run(
    request: pytest.FixtureRequest,
    module: str,
    *arguments: str,
    record: str,
    statuses: Collection[int] = (0,),
    folder: str = ".",
    timeout: float = _TIME_LIMIT,
) -> None:
    """Runs a module of the test's own package, and compares what it prints.

    `RECORD.out` holds its output, and `RECORD.err` any standard error. Both, and the
    folder to run from, are relative to the package. `--update-golden` rewrites them.
    """
    package = request.path.parent
    start = package / folder
    if not start.resolve().is_relative_to(package.resolve()):
        start = Path(os.environ.get(BUILT_FROM, package), folder)
    if not start.is_dir():
        pytest.fail(f"{module} runs from {start}, which is gone", False)
    name = f"{package.name}.{module}"
    ended = run_module(package.parent, name, arguments, start, timeout)
    paths = [package / f"{record}.{kind}" for kind in ("out", "err")]
    records = [(outputs.existing(path) or b"").decode("latin-1") for path in paths]
    for at, text in enumerate((ended.output, ended.errors)):
        if not patterns.matches(records[at], text):
            # Git may have given the record Windows's line ends.
            records[at] = records[at].replace("\r\n", "\n")
        is_stale = not patterns.matches(records[at], text)
        if is_stale and ended.status in statuses and _is_updating(request):
            records[at] = patterns.with_matches_kept(records[at], text)
            _rewrite(paths[at], records[at])
    expectation = Expectation(records[0], records[1], frozenset(statuses))
    if difference := expectation.difference(ended):
        pytest.fail(f"{name}: {difference.summary}\n{difference.details}", False)


def _is_updating(request: pytest.FixtureRequest) -> bool:
    return bool(request.config.getoption("intopy_update", False))


def _rewrite(path: Path, text: str) -> None:
    if text or path.suffix == ".out":
        outputs.write(path, text.encode("latin-1"))
    else:
        outputs.remove(path)
