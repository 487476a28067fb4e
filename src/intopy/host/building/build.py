"""The steps of `intopy build`: read, translate, compile, check and put in place."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from intopy.host.building import placing
from intopy.host.building.assembling import assemble
from intopy.host.building.choosing import NOTHING_TO_COMPILE, TESTS
from intopy.host.building.native.c_compiler import compile_extensions
from intopy.host.building.translating import translate


@dataclass(frozen=True)
class Request:
    source: Path
    # The folder that is to hold the built package.
    output: Path
    # Where to leave the rewritten Python and the C.
    keep: Path | None = None
    show: Callable[[str], None] = lambda text: None


class Report(NamedTuple):
    target: str
    # Paths from the folder that holds the package.
    compiled: list[str]
    # Why each stays so.
    interpreted: dict[str, str]


def build(request: Request) -> Report:
    name = os.path.basename(os.path.abspath(request.source))
    target = request.output / name
    placing.check_target(target, request.source)
    files = placing.read_files(request.source)
    with _work_folder(request.keep) as work:
        package, sources = translate(name, files, work / "python", request.show)
        extensions = compile_extensions(sources, work / "c", request.show)
        placing.write_files(work / "built" / name, assemble(package, files, extensions))
        placing.put_in_place(work / "built" / name, target)
    return Report(
        str(target),
        [module.path for module in package.compiled if not module.is_helper],
        {
            module.path: module.reason
            for module in package.modules.values()
            if module.reason not in ("", NOTHING_TO_COMPILE, TESTS)
        },
    )


@contextmanager
def _work_folder(keep: Path | None) -> Iterator[Path]:
    with TemporaryDirectory(prefix="intopy-", ignore_cleanup_errors=True) as temporary:
        work = Path(temporary).resolve()
        (work / "c").mkdir()
        try:
            yield work
        finally:
            for path in work.glob("[pc]*/**/*.*") if keep else ():
                if keep and path.suffix in (".py", ".c", ".h", ".txt"):
                    name = path.relative_to(work).as_posix()
                    placing.write_files(keep, {name: path.read_bytes()})
