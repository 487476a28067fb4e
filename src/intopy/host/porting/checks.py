"""The golden checks that a port leaves behind, for pytest to run."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Final, NamedTuple

from intopy.emit import build
from intopy.emit.formatting import format_module
from intopy.host.porting.package import Sources
from intopy.host.porting.runs import Baseline
from intopy.host.sources import PORT_CHECKS

RECORDS: Final = "golden"
_TEST_FILES: Final = ("test_*.py", "*_test.py")


class Check(NamedTuple):
    baseline: Baseline
    module: str
    # From the package, to the folder that it runs from.
    folder: str


def data_files(
    baseline: Baseline, sources: Sources, is_folder: bool
) -> dict[str, bytes]:
    """The files among the sources that a script read, other than as modules."""
    files = {}
    for name, action in baseline.uses.items():
        path = Path(os.path.normpath(name))
        if path.is_absolute() or os.pardir in path.parts or action == "write":
            continue
        is_module = action == "load" and (
            path.as_posix() in sources.files or not is_folder
        )
        if not is_module and (sources.folder / path).is_file():
            files[path.as_posix()] = (sources.folder / path).read_bytes()
    return files


def uses_its_folder(baseline: Baseline, sources: Sources) -> bool:
    """Whether a script might do otherwise when it is run from another folder."""
    return any(
        not os.path.isabs(name)
        and (
            action != "load"
            or Path(os.path.normpath(name)).as_posix() not in sources.files
        )
        for name, action in baseline.uses.items()
    )


def check_files(checks: Sequence[Check], paths: Collection[str]) -> dict[str, bytes]:
    """The tests and their records, for a package that has these files."""
    files: dict[str, bytes] = {}
    tests: list[ast.stmt] = []
    for name, check in zip(_names(checks, paths), checks, strict=True):
        expected = check.baseline.expectation
        files[f"{RECORDS}/{name}.out"] = expected.output.encode("latin-1")
        if expected.errors:
            files[f"{RECORDS}/{name}.err"] = expected.errors.encode("latin-1")
        tests.append(_test(name, check))
    if checks:
        files[PORT_CHECKS] = _text(
            "Each script must print what it printed before it was ported.",
            ast.Import([ast.alias("pytest")]),
            ast.ImportFrom("intopy.pytest_port", [ast.alias("check_run")], 0),
            *tests,
        )
    scripts = [
        ast.Constant(path)
        for path in sorted(paths)
        if any(fnmatch(PurePosixPath(path).name, it) for it in _TEST_FILES)
    ]
    if scripts:
        files["conftest.py"] = _text(
            "These are programs, whose names only look like those of pytest's tests.",
            build.assign("collect_ignore", ast.List([*scripts], build.LOAD)),
        )
    return files


def _names(checks: Sequence[Check], paths: Collection[str]) -> Iterator[str]:
    taken = {
        PurePosixPath(it).stem.lower()
        for it in paths
        if it.startswith(f"{RECORDS}/") and not it.endswith(".py")
    }
    for check in checks:
        words = " ".join([check.module, *check.baseline.run.arguments])
        name = stem = re.sub("[^a-z0-9]+", "_", words.lower())[:60].strip("_") or "run"
        number = 1
        while name in taken:
            name = f"{stem}_{(number := number + 1)}"
        taken.add(name)
        yield name


def _test(name: str, check: Check) -> ast.stmt:
    baseline = check.baseline
    options: dict[str, ast.expr] = {"record": ast.Constant(f"{RECORDS}/{name}")}
    if (statuses := sorted(baseline.expectation.statuses)) != [0]:
        options["statuses"] = ast.List([*map(build.constant, statuses)], build.LOAD)
    if check.folder != os.curdir:
        options["folder"] = ast.Constant(check.folder)
    words = map(ast.Constant, [check.module, *baseline.run.arguments])
    call = build.call(build.name("check_run"), build.name("request"), *words, **options)
    request = ast.arg(
        "request", build.attribute(build.name("pytest"), "FixtureRequest")
    )
    signature = build.parameters([request])
    return build.function(
        f"test_{name}", signature, [ast.Expr(call)], ast.Constant(None)
    )


def _text(docstring: str, *statements: ast.stmt) -> bytes:
    body = [ast.Expr(ast.Constant(docstring)), *statements]
    return format_module(ast.Module(body, [])).encode()
