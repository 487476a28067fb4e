"""From a package's files to extension modules.

A module that mypyc or the C compiler fails on stays interpreted.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Final, NamedTuple

from intopy.host import mypy_cache
from intopy.host.building.choosing import choose
from intopy.host.building.files import File, write_files
from intopy.host.building.helpers import add_helpers
from intopy.host.building.native import mypyc_internals
from intopy.host.building.native.c_compiler import compile_extensions
from intopy.host.building.native.mypyc_internals import CSources, Job
from intopy.host.building.native.workers import WorkerFailed, results_of
from intopy.host.building.package import Package, parse_package
from intopy.host.building.rewrites import rewrite
from intopy.host.building.rewrites.outlines import docstrings
from intopy.host.building.spelling import Spelled, spell
from intopy.host.errors import Failure

# mypy's errors, mypyc's, and the line that ends the report of a crash.
_ERROR: Final = re.compile(
    r"^(\S.*?\.py):(-?\d+)(?::\d+)?: (?!note:|warning:)(?:error: )?(.*)$", re.MULTILINE
)
# Whatever cannot compile this is at fault itself.
_SIMPLEST: Final = {"__init__.py": b"", "simplest.py": b"def main() -> None: pass"}


class Compiled(NamedTuple):
    # After the rewrites.
    package: Package
    # By their paths from the folder that holds the package.
    extensions: dict[str, bytes]


class _Unplaced(Exception):
    """A tool failed, and named no module."""


def compile_package(
    name: str, files: Mapping[str, bytes], work: Path, show: Callable[[str], None]
) -> Compiled:
    refusals: dict[str, str] = {}
    paths = [module.path for module in parse_package(name, files).modules.values()]

    def fails_up_to(last: int) -> bool:
        others = dict.fromkeys(paths[last + 1 :], "left out")
        try:
            _attempt(name, files, refusals | others, work, show)
        except _Unplaced:
            return True
        return False

    while True:
        try:
            return _attempt(name, files, refusals, work, show)
        except _Unplaced as failure:
            reason = str(failure)
        try:
            _attempt(name, _SIMPLEST, {}, work, show)
        except _Unplaced as failure:
            raise Failure(str(failure)) from None
        culprit = paths[bisect_left(range(len(paths) - 1), True, key=fails_up_to)]
        if culprit in refusals:
            raise Failure(reason)
        refusals[culprit] = reason


def _attempt(
    name: str,
    files: Mapping[str, bytes],
    refusals: dict[str, str],
    work: Path,
    show: Callable[[str], None],
) -> Compiled:
    """Adds to `refusals` each module that mypyc names, and tries again without it."""
    while True:
        show("preparing")
        # Anew each time, since a rewrite may rely on which modules are compiled.
        package = parse_package(name, files)
        for module in package.modules.values():
            module.reason = refusals.get(module.path, "")
        choose(package)
        add_helpers(package, refusals)
        rewrite(package)
        spelled = {module.path: spell(module) for module in package.compiled}
        if not spelled:
            return Compiled(package, {})
        show("translating to C")
        try:
            sources = _write_c(package, spelled, work / "python")
            break
        except WorkerFailed as failure:
            if not (found := _refusals(str(failure), spelled)):
                last = str(failure).strip().rpartition("\n")[2]
                raise _Unplaced(f"mypyc fails: {last}") from None
            refusals |= found
    try:
        return Compiled(package, compile_extensions(sources, work / "c", show))
    except WorkerFailed as failure:
        lines = str(failure).strip().splitlines()
        first = next((it for it in lines if "error" in it.lower()), lines[-1])
        raise _Unplaced(f"the C compiler fails: {first.strip()}") from None


def _write_c(
    package: Package, spelled: Mapping[str, Spelled], folder: Path
) -> CSources:
    # mypyc reads the interpreted modules too, for the types that rewrites gave them.
    others = (it for it in package.modules.values() if it.path not in spelled)
    texts = {module.path: spell(module).text for module in others}
    texts |= {path: each.text for path, each in spelled.items()}
    write_files(folder, {path: File(text.encode()) for path, text in texts.items()})
    own = folder / mypyc_internals.MYPY_CACHE
    is_cold = not (own.exists() or mypy_cache.restore(own, "build"))
    job = Job(tuple(spelled), f"{package.support}.native", docstrings(package))
    [sources] = results_of(mypyc_internals.write_c, job, folder)
    if is_cold:
        mypy_cache.keep(own, "build")
    lines = {path: each.lines for path, each in spelled.items()}
    for path, code in sources.files.items():
        sources.files[path] = mypyc_internals.with_source_lines(code, lines)
    return sources


def _refusals(printed: str, spelled: Mapping[str, Spelled]) -> dict[str, str]:
    """Why each module was refused: the first error in it."""
    found: dict[str, str] = {}
    for name, line, message in _ERROR.findall(printed):
        if (path := Path(name).as_posix()) in spelled:
            place = spelled[path].lines[max(int(line), 0)]
            found.setdefault(path, f"mypyc refuses line {place}: {message}")
    return found
