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
    # The folders that lead to a case, and those of them that pytest would pass by.
    ways: set[Path]
    passed_by: set[Path]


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
            if config.getoption("update_golden"):
                raise Failure(
                    "--update-golden needs --golden-folder, or golden in [tool.intopy]"
                )
            return
        from intopy.host import golden

        folder = Path(os.path.abspath(chosen))
        if not folder.is_dir():
            raise Failure(f"{chosen} is not a folder")
        cases, orphans = golden.collect(folder)
    except Failure as failure:
        raise pytest.UsageError(f"intopy: {failure}") from None
    # `testpaths` may leave the folder out.
    if config.args_source is config.ArgsSource.TESTPATHS and not any(
        folder.is_relative_to(os.path.abspath(path)) for path in config.args
    ):
        config.args.append(str(folder))
    ways = {way for case in cases for way in case.source.parents}
    config.stash[_FOLDER] = _Folder(
        {case.source: case for case in cases},
        {case.record("py") for case in cases},
        set(orphans),
        settings.get("timeout", golden.TIME_LIMIT),
        ways,
        {way for way in ways if _is_passed_by(way, config)},
    )


def _is_passed_by(way: Path, config: pytest.Config) -> bool:
    """Whether it is skipped for a name such as `build`, and not at the user's word."""
    if any(Path(os.path.abspath(it)).is_relative_to(way) for it in config.args):
        return False
    if any(way == Path(os.path.abspath(it)) for it in config.option.ignore or ()):
        return False
    return any(map(way.match, config.getini("norecursedirs")))


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    folder = config.stash.get(_FOLDER, None)
    if folder is None:
        return None
    if collection_path in folder.passed_by:
        return False
    # The translation of `test_x.lua` is a record, and no module of tests.
    if collection_path in folder.translations:
        return True
    is_wanted = collection_path in folder.ways or collection_path in folder.cases
    if not is_wanted and not folder.passed_by.isdisjoint(collection_path.parents):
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
        update = self.config.getoption("update_golden")
        check_case(folder.cases[self.path], folder.time_limit, update=update)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"golden: {self.path.name}"
