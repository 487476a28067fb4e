"""The steps of `intopy build`: read, compile, check, and put in place."""

from __future__ import annotations

import keyword
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from intopy.host.building.files import File, read_files, write_files
from intopy.host.building.native.requirements import require_tools
from intopy.host.building.output import manifest
from intopy.host.building.output.checking import run_checks
from intopy.host.building.output.folder import Folder
from intopy.host.building.output.manifest import Manifest
from intopy.host.building.package import SUPPORT, module_name
from intopy.host.building.source_errors import check_syntax
from intopy.host.errors import Failure, cannot

if TYPE_CHECKING:
    from intopy.host.building.output.wheel import Wheel


@dataclass(frozen=True)
class Request:
    source: Path
    # The folder that is to hold the built package, or its wheel.
    output: Path
    wheel: bool = False
    # Where to leave the rewritten Python and the C.
    keep: Path | None = None
    show: Callable[[str], None] = lambda text: None


class Report(NamedTuple):
    target: str
    was_up_to_date: bool
    # As in `Manifest`.
    compiled: list[str]
    interpreted: dict[str, str]
    checks: int


def build(request: Request) -> Report:
    """Writes nothing unless the checks pass. Raises `Failure` or `SourceError`."""
    name = os.path.basename(os.path.abspath(request.source))
    sources = _read_package(request.source, name)
    require_tools()
    target = _target(request, name, sources)
    inputs, earlier = manifest.digest_of_inputs(name, sources), target.read()
    found = manifest.manifest_in(earlier)
    if not request.keep and found and found.is_current(inputs, earlier):
        return _report(target.path, found, was_up_to_date=True)
    files, made = _make(request, name, sources, inputs)
    try:
        target.write(files | {manifest.PATH: made.as_file()})
    except OSError as error:
        raise cannot("write", target.path, error) from None
    return _report(target.path, made, was_up_to_date=False)


def _report(path: Path, made: Manifest, was_up_to_date: bool) -> Report:
    return Report(
        str(path), was_up_to_date, made.compiled, made.interpreted, made.checks
    )


def _read_package(source: Path, name: str) -> dict[str, File]:
    if source.is_file():
        raise Failure(
            f"{source} is a file; build takes the folder that `intopy port` wrote,"
            " or one with what `intopy transpile` wrote from Scheme"
        )
    if (source / SUPPORT).is_dir():
        raise Failure(f"{source} is a build; name the package that it was built from")
    files = read_files(source)
    if not any(path.endswith(".py") for path in files):
        raise Failure(f"found no Python in {source}; `intopy port` makes a package")
    if not name.isidentifier() or keyword.iskeyword(name):
        raise Failure(f"Python cannot import a package named {name!r}")
    if name in sys.stdlib_module_names or name == "intopy":
        raise Failure(f"Python already has a module named {name!r}")
    for path, file in files.items():
        if module_name(f"{name}/{path}"):
            check_syntax(str(source / path), file.data)
    return {"__init__.py": File(b"")} | files


def _target(request: Request, name: str, sources: Mapping[str, File]) -> Folder | Wheel:
    target: Folder | Wheel = Folder(request.output / name)
    if request.wheel:
        from intopy.host.building.output.wheel import Wheel

        target = Wheel(request.output, name, sources)
    here = Path(os.path.realpath(request.source))
    written = [("-o", target.path)]
    if request.keep:
        written += [("--keep", request.keep / it) for it in ("c", "python")]
    for option, path in written:
        there = Path(os.path.realpath(path))
        if there.is_relative_to(here) or here.is_relative_to(there):
            raise Failure(
                f"{path} would lie in or over the source; choose another {option}"
            )
    # Compiling takes long, so a slip in the path is told first.
    nearest = next(it for it in target.path.absolute().parents if it.exists())
    if not nearest.is_dir():
        raise Failure(f"cannot write {target.path}: {nearest.name} is not a folder")
    return target


def _make(
    request: Request, name: str, sources: Mapping[str, File], inputs: str
) -> tuple[dict[str, File], Manifest]:
    # A build that is up to date has no use for these, and is quicker without them.
    from intopy.host.building.choosing import NOTHING_TO_COMPILE, TESTS
    from intopy.host.building.output.assembling import assemble
    from intopy.host.building.translating import Compiler

    with _work_folder(request.keep) as work:
        texts = {path: file.data for path, file in sources.items()}
        compiler = Compiler(name, request.source, work, request.show)
        package, extensions = compiler.compile(texts)
        files = assemble(package, sources, extensions)
        request.show("running the golden checks")
        checks = run_checks(files, sources, request.source, name, work)
    for module, (_, ready) in package.compiled_procedures.items():
        module.reason += f", but these procedures are compiled: {', '.join(ready)}"
    own = [module for module in package.modules.values() if not module.is_helper]
    return files, Manifest(
        inputs,
        manifest.digests(files),
        [module.path for module in own if not module.reason],
        {
            module.path: module.reason
            for module in own
            if module.reason not in ("", NOTHING_TO_COMPILE, TESTS)
        },
        checks,
    )


@contextmanager
def _work_folder(keep: Path | None) -> Iterator[Path]:
    with TemporaryDirectory(prefix="intopy-", ignore_cleanup_errors=True) as temporary:
        work = Path(temporary).resolve()
        try:
            yield work
        finally:
            if keep:
                _keep_texts(work, keep)


def _keep_texts(work: Path, keep: Path) -> None:
    for path in [*work.glob("python/**/*.*"), *work.glob("c/*.*")]:
        if path.suffix in (".py", ".c", ".h", ".txt"):
            write_files(keep, {str(path.relative_to(work)): File(path.read_bytes())})
