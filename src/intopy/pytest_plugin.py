"""Makes a test of each case in a golden folder. Every run of pytest imports this."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

import pytest

from intopy.host.faults import Failure
from intopy.host.settings import find_settings

if TYPE_CHECKING:
    from intopy.host.golden import Case


class _Folder(NamedTuple):
    cases: dict[Path, Case]
    translations: set[Path]
    orphans: set[Path]
    time_limit: float


_FOLDER: Final = pytest.StashKey[_Folder]()


def check_case(case: Case, time_limit: float, *, update: bool = False) -> None:
    """Fails the running test if a record differs; with `update`, mends it instead."""
    from intopy.host.golden import compare

    try:
        mismatches = compare(case, time_limit=time_limit)
        if update:
            for mismatch in mismatches:
                mismatch.mend()
            return
        report = "\n".join(mismatch.describe() for mismatch in mismatches)
    except Failure as failure:
        report = str(failure)
    if report:
        pytest.fail(report, pytrace=False)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("intopy")
    group.addoption(
        "--golden-folder",
        metavar="DIR",
        help="test the sources here against their records (default: golden, in"
        " [tool.intopy])",
    )
    group.addoption(
        "--update-golden", action="store_true", help="rewrite the records that differ"
    )


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    try:
        settings = find_settings(str(config.rootpath))
        chosen = config.getoption("golden_folder") or settings.get("golden")
        if chosen is None:
            return
        from intopy.host import golden

        folder = Path(os.path.abspath(chosen))
        if not folder.is_dir():
            raise Failure(f"{chosen} is not a folder")
        cases, orphans = golden.collect(folder)
    except Failure as failure:
        raise pytest.UsageError(f"intopy: {failure}") from None
    config.stash[_FOLDER] = _Folder(
        {case.source: case for case in cases},
        {case.record("py") for case in cases},
        set(orphans),
        settings.get("timeout", golden.TIME_LIMIT),
    )
    # `testpaths` may leave the folder out.
    if config.args_source is config.ArgsSource.TESTPATHS and not any(
        folder.is_relative_to(os.path.abspath(path)) for path in config.args
    ):
        config.args.append(str(folder))


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """The translation of `test_x.lua` is a record, and no module of tests."""
    folder = config.stash.get(_FOLDER, None)
    return True if folder and collection_path in folder.translations else None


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
        update = self.config.getoption("update_golden")
        check_case(folder.cases[self.path], folder.time_limit, update=update)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"golden: {self.path.name}"
