"""Makes a test of each case in a golden folder. `pytest_plugin` loads it if needed."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

import pytest

from intopy.host import golden
from intopy.host.errors import Failure
from intopy.host.golden import Case

if TYPE_CHECKING:
    from intopy.host.settings import Settings


class _Folder(NamedTuple):
    cases: dict[Path, Case]
    translations: set[Path]
    orphans: set[Path]
    time_limit: float
    # The folders that lead to a case, and those of them that pytest would skip.
    ancestors: set[Path]
    skipped: set[Path]


_FOLDER: Final = pytest.StashKey[_Folder]()
# The title of a report's section, which reaches the summary from any process.
_UPDATE: Final = "golden update"


def check_case(case: Case, time_limit: float) -> None:
    """Fails the running test if a record differs."""
    try:
        mismatches = golden.compare(case, time_limit=time_limit).mismatches
        report = "\n".join(mismatch.describe() for mismatch in mismatches)
    except Failure as failure:
        report = str(failure)
    if report:
        pytest.fail(report, pytrace=False)


def find_cases(config: pytest.Config, chosen: str, settings: Settings) -> None:
    """Raises `Failure`."""
    folder = Path(os.path.abspath(chosen))
    if not folder.is_dir():
        raise Failure(f"{chosen} is not a folder")
    cases, orphans = golden.collect(folder, settings.get("source"), settings.get("lua"))
    ancestors = {path for case in cases for path in case.source.parents}
    config.stash[_FOLDER] = _Folder(
        {case.source: case for case in cases},
        {case.record("py") for case in cases},
        set(orphans),
        settings.get("timeout", golden.TIME_LIMIT),
        ancestors,
        {path for path in ancestors if _is_skipped(path, config)},
    )


def _is_skipped(path: Path, config: pytest.Config) -> bool:
    """Whether pytest skips it for a name such as `build`, not by request."""
    if any(Path(os.path.abspath(it)).is_relative_to(path) for it in config.args):
        return False
    if any(path == Path(os.path.abspath(it)) for it in config.option.ignore or ()):
        return False
    return any(map(path.match, config.getini("norecursedirs")))


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    folder = config.stash.get(_FOLDER, None)
    if folder is None:
        return None
    if collection_path in folder.skipped:
        return False
    # The translation of `test_x.lua` is a record, and no module of tests.
    if collection_path in folder.translations:
        return True
    is_wanted = collection_path in folder.ancestors or collection_path in folder.cases
    if not is_wanted and not folder.skipped.isdisjoint(collection_path.parents):
        return True
    return None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> GoldenFile | None:
    folder = parent.config.stash.get(_FOLDER, None)
    if folder and (file_path in folder.cases or file_path in folder.orphans):
        return GoldenFile.from_parent(parent, path=file_path)
    return None


class GoldenFile(pytest.File):
    def collect(self) -> Iterator[GoldenItem]:
        yield GoldenItem.from_parent(self, name="golden")


class GoldenItem(pytest.Item):
    def runtest(self) -> None:
        folder = self.config.stash[_FOLDER]
        if self.path in folder.orphans:
            pytest.fail(f"{self.path} has no source; delete it", pytrace=False)
        run = self._update if self.config.option.intopy_update else check_case
        run(folder.cases[self.path], folder.time_limit)

    def _update(self, case: Case, time_limit: float) -> None:
        try:
            comparison = golden.compare(case, time_limit=time_limit)
            notes = golden.update(comparison, force=self.config.option.intopy_force)
        except Failure as failure:
            message = str(failure).replace("use --force", "use --intopy-force")
            raise pytest.fail.Exception(message, pytrace=False) from None
        self.add_report_section("call", _UPDATE, "\n".join(notes))

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"golden: {self.path.name}"


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    for report in terminalreporter.getreports("passed"):
        for title, notes in report.sections:
            if _UPDATE in title:
                terminalreporter.write_line(notes)
