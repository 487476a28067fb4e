"""From a package's files to extension modules.

A module that mypyc or the C compiler fails on stays interpreted.
"""

from __future__ import annotations

import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from traceback import extract_tb
from typing import Final, NamedTuple

from intopy.host import mypy_cache
from intopy.host.building.choosing import choose
from intopy.host.building.files import File, write_files
from intopy.host.building.helpers import add_helpers
from intopy.host.building.native import mypyc_internals
from intopy.host.building.native.c_compiler import compile_extensions
from intopy.host.building.native.mypyc_internals import CSources, Job
from intopy.host.building.native.starter import add_starter
from intopy.host.building.native.workers import WorkerFailed, results_of
from intopy.host.building.package import Package, parse_package
from intopy.host.building.rewrites import rewrite
from intopy.host.building.rewrites.outlines import docstrings
from intopy.host.building.scheme import copy_procedures
from intopy.host.building.source_errors import check_types
from intopy.host.building.spelling import Spelled, spell
from intopy.host.errors import Failure

# mypy's errors, mypyc's, and the line that ends the report of a crash.
_ERROR: Final = re.compile(
    r"^(\S.*?\.py):(-?\d+)(?::\d+)?: (?!note:|warning:)(?:error: )?(.*)$", re.MULTILINE
)
_DEPTH: Final = 30_000
# Whatever cannot compile this is at fault itself.
_SIMPLEST: Final = {"__init__.py": b"", "simplest.py": b"def main() -> None: pass"}


class Compiled(NamedTuple):
    # After the rewrites.
    package: Package
    # By their paths from the folder that holds the package.
    extensions: dict[str, bytes]


class _Unplaced(Exception):
    """A tool failed, and named no module."""


@dataclass
class Compiler:
    # The package's name, and its folder as messages give it.
    name: str
    source: Path
    work: Path
    show: Callable[[str], None]
    _is_checked: bool = False

    def compile(self, files: Mapping[str, bytes]) -> Compiled:
        """Raises `SourceError` for a type error, and `Failure` for a broken tool."""
        # Python compiles longer chains of operators than its own limit lets us walk.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEPTH))
        refusals: dict[str, str] = {}
        while True:
            try:
                return self._attempt(files, refusals)
            except _Unplaced as failure:
                reason = str(failure)
            self._check_types(files)
            try:
                self._attempt(_SIMPLEST, {})
            except _Unplaced as failure:
                raise Failure(str(failure)) from None
            if (culprit := self._culprit(files, refusals)) is None:
                raise Failure(reason)
            refusals[culprit] = reason

    def _chosen(self, files: Mapping[str, bytes], refusals: dict[str, str]) -> Package:
        """Parsed anew each time, since rewrites rely on which modules are compiled."""
        package = parse_package(self.name, files)
        copy_procedures(package)
        for module in package.modules.values():
            module.reason = refusals.get(module.path, "")
        choose(package)
        return package

    def _attempt(
        self, files: Mapping[str, bytes], refusals: dict[str, str]
    ) -> Compiled:
        """Adds to `refusals` each module that mypyc names, and goes on without it."""
        while True:
            self.show("reading types")
            package = self._chosen(files, refusals)
            if not (spelled := _rewritten(package, refusals)):
                return Compiled(package, {})
            self.show("translating to C")
            try:
                sources = _write_c(package, spelled, self.work / "python")
                break
            except WorkerFailed as failure:
                printed = str(failure).strip()
            if not (found := _refusals(printed, spelled)):
                raise _Unplaced(f"mypyc fails: {printed.splitlines()[-1]}")
            self._check_types(files)
            refusals |= found
        try:
            extensions = compile_extensions(sources, self.work / "c", self.show)
        except WorkerFailed as failure:
            lines = str(failure).strip().splitlines()
            first = next((it for it in lines if "error" in it.lower()), lines[-1])
            raise _Unplaced(f"the C compiler fails: {first.strip()}") from None
        return Compiled(package, extensions)

    def _check_types(self, files: Mapping[str, bytes]) -> None:
        """Only a failure calls for this, since mypyc runs mypy too."""
        if not self._is_checked:
            self._is_checked = True
            check_types(self._chosen(files, {}), self.source)

    def _culprit(
        self, files: Mapping[str, bytes], refusals: dict[str, str]
    ) -> str | None:
        """The first module with which those before it no longer compile."""
        paths = [module.path for module in self._chosen(files, refusals).compiled]

        def fails_up_to(last: int) -> bool:
            try:
                self._attempt(files, refusals | dict.fromkeys(paths[last + 1 :], "-"))
            except _Unplaced:
                return True
            return False

        at = bisect_left(range(len(paths) - 1), True, key=fails_up_to)
        return paths[at] if paths else None


def _rewritten(package: Package, refusals: Mapping[str, str]) -> dict[str, Spelled]:
    """The text for mypyc of each module that is to be compiled, by its path."""
    if not package.compiled:
        return {}
    try:
        add_helpers(package, refusals, with_runtime=False)
        rewrite(package)
        # Those that the rewrites have called for.
        add_helpers(package, refusals, with_runtime=True)
        return {module.path: spell(module) for module in package.compiled}
    except Exception as error:
        # mypy may crash too, and a module that it does so on can still be interpreted.
        frame = extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        raise _Unplaced(f"intopy fails to prepare it: {error!r}, at {place}") from error


def _write_c(
    package: Package, spelled: Mapping[str, Spelled], folder: Path
) -> CSources:
    # mypyc reads the interpreted modules too, for the types that rewrites gave them.
    others = (it for it in package.modules.values() if it.path not in spelled)
    texts = {module.path: spell(module).text for module in others}
    texts |= {path: each.text for path, each in spelled.items()}
    write_files(folder, {path: File(text.encode()) for path, text in texts.items()})
    job = Job(tuple(spelled), f"{package.support}.native", docstrings(package))
    with mypy_cache.warmed(folder / mypyc_internals.MYPY_CACHE, "build"):
        [sources] = results_of(mypyc_internals.write_c, job, folder)
    lines = {path: each.lines for path, each in spelled.items()}
    for path, code in sources.files.items():
        sources.files[path] = mypyc_internals.with_source_lines(code, lines)
    add_starter(sources, package)
    return sources


def _refusals(printed: str, spelled: Mapping[str, Spelled]) -> dict[str, str]:
    """Why each module was refused: the first error in it."""
    found: dict[str, str] = {}
    for name, line, message in _ERROR.findall(printed):
        if (path := Path(name).as_posix()) in spelled:
            place = spelled[path].lines[max(int(line), 0)]
            found.setdefault(path, f"mypyc refuses line {place}: {message}")
    return found
