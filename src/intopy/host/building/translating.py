"""From a package's files to C. A module that mypyc refuses stays interpreted."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Final, NamedTuple

from intopy.host import mypy_cache
from intopy.host.building.choosing import choose
from intopy.host.building.helpers import add_helpers
from intopy.host.building.native import mypyc_internals
from intopy.host.building.native.mypyc_internals import CSources, Job
from intopy.host.building.native.workers import WorkerFailed, results_of
from intopy.host.building.package import Package, parse_package
from intopy.host.building.placing import write_files
from intopy.host.building.rewrites import rewrite
from intopy.host.building.spelling import Spelled, spell
from intopy.host.errors import Failure

# mypy's errors, mypyc's, and the line that ends the report of a crash.
_ERROR: Final = re.compile(
    r"^(\S.*?\.py):(-?\d+)(?::\d+)?: (?!note:|warning:)(?:error: )?(.*)$", re.MULTILINE
)


class Translation(NamedTuple):
    # After the rewrites.
    package: Package
    sources: CSources


def translate(
    name: str, files: Mapping[str, bytes], folder: Path, show: Callable[[str], None]
) -> Translation:
    refusals: dict[str, str] = {}
    while True:
        # Anew each time, since a rewrite may rely on which modules are compiled.
        package = parse_package(name, files)
        for module in package.modules.values():
            module.reason = refusals.get(module.path, "")
        choose(package)
        add_helpers(package, refusals)
        rewrite(package)
        spelled = {module.path: spell(module) for module in package.compiled}
        if not spelled:
            return Translation(package, CSources({}, {}, []))
        show("translating to C")
        try:
            return Translation(package, _write_c(package, spelled, folder))
        except WorkerFailed as failure:
            found = _refusals(str(failure), spelled)
            if not found:
                last = str(failure).strip().rpartition("\n")[2]
                raise Failure(f"mypyc failed: {last}") from None
            refusals |= found


def _write_c(
    package: Package, spelled: Mapping[str, Spelled], folder: Path
) -> CSources:
    texts = {module.path: module.text for module in package.modules.values()}
    texts |= {path: each.text for path, each in spelled.items()}
    write_files(folder, {path: text.encode() for path, text in texts.items()})
    own = folder / mypyc_internals.MYPY_CACHE
    is_cold = not (own.exists() or mypy_cache.restore(own, "build"))
    job = Job(tuple(spelled), f"{package.support}.native")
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
