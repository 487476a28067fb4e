"""Comparing sources with their recorded translation, output and diagnostics."""

import difflib
import re
import subprocess
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final, Literal, TypeAlias, get_args

from intopy.host import outputs, transpiling
from intopy.host.faults import Failure, cannot
from intopy.host.sources import files_under, generated_name, has_header, is_generated
from intopy.languages import registry
from intopy.syntax.diagnostics import SourceError, harmless

Kind: TypeAlias = Literal["py", "out", "err"]

KINDS: Final[tuple[Kind, ...]] = get_args(Kind)
TIME_LIMIT: Final = 60.0
_LONGEST_DIFF: Final = 2000


@dataclass(frozen=True, slots=True)
class Case:
    source: Path
    language: str

    def record(self, kind: Kind) -> Path:
        if kind == "py":
            return self.source.with_name(generated_name(self.source))
        return self.source.with_suffix(f".{kind}")


@dataclass(frozen=True, slots=True)
class Mismatch:
    """None stands for a file that doesn't exist, or that should not."""

    path: Path
    recorded: bytes | None
    actual: bytes | None

    def describe(self) -> str:
        name = harmless(str(self.path))
        if self.actual is None:
            return f"orphaned: {name}"
        if self.recorded is None and self.path.suffix != ".err":
            return f"missing: {name}"
        diff = difflib.unified_diff(
            _lines(self.recorded or b""),
            _lines(self.actual),
            f"{name} (recorded)",
            f"{name} (actual)",
            lineterm="",
        )
        lines = list(diff)
        if len(lines) > _LONGEST_DIFF:
            lines[_LONGEST_DIFF:] = [f"... {len(lines) - _LONGEST_DIFF} more lines"]
        state = "missing" if self.recorded is None else "differs"
        return "\n".join([f"{state}: {name}", *lines])

    def mend(self, *, force: bool = False) -> None:
        is_python = self.path.suffix == ".py"
        if is_python and self.recorded and not has_header(self.recorded) and not force:
            outputs.protect(self.path, self.recorded, self.path)
        if self.actual is None:
            self.path.unlink()
        else:
            outputs.write(self.path, self.actual)


def collect(folder: Path) -> tuple[list[Case], list[Path]]:
    """The cases under a folder, and the records that belong to none of them."""
    files = list(files_under(folder, _refuse))
    cases = [
        Case(path, language)
        for path in files
        if (language := registry.name_for(path.name))
    ]
    owned = {case.record(kind) for case in cases for kind in KINDS}
    orphans = [
        path
        for path in files
        if path not in owned and (path.suffix in (".out", ".err") or is_generated(path))
    ]
    return cases, orphans


def compare(
    case: Case, kinds: Collection[Kind] = KINDS, time_limit: float = TIME_LIMIT
) -> list[Mismatch]:
    """Raises `Failure` for an unreadable file, or too long a run."""
    actual = _observe(case, kinds, time_limit)
    mismatches = []
    for kind in kinds:
        path = case.record(kind)
        recorded = outputs.existing(path)
        # Silence needs no record, so a module that others require needs no `.out`.
        if (recorded or None) != (actual.get(kind) or None):
            mismatches.append(Mismatch(path, recorded, actual.get(kind)))
    return mismatches


def execute(
    arguments: list[str], folder: Path, time_limit: float = TIME_LIMIT
) -> subprocess.CompletedProcess[bytes]:
    """Runs Python in a folder, whose files `-P` keeps from shadowing any module."""
    return subprocess.run(
        [sys.executable, "-P", *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=time_limit,
    )


def failure_record(ended: subprocess.CompletedProcess[bytes]) -> bytes:
    """What `NAME.err` holds for a program that ran."""
    status = b"exit status %d\n" % ended.returncode if ended.returncode else b""
    return ended.stderr + status


def _observe(
    case: Case, kinds: Collection[Kind], time_limit: float
) -> dict[Kind, bytes]:
    name = case.source.name
    try:
        data = case.source.read_bytes()
    except OSError as error:
        raise cannot("read", case.source, error) from None
    job = transpiling.Job(str(case.source), data, case.language, "script", False)
    try:
        actual: dict[Kind, bytes] = {
            "py": transpiling.recall(job) or transpiling.translate(job)
        }
    except SourceError as error:
        if error.source.name == job.path:
            error.source = replace(error.source, name=name)
        return {"err": f"{error}\n".encode()}
    if "out" not in kinds and "err" not in kinds:
        return actual
    try:
        command = ["-m", "intopy", "run", "--", name]
        ended = execute(command, case.source.parent, time_limit)
    except subprocess.TimeoutExpired:
        raise Failure(f"{case.source} still ran after {time_limit:g} s") from None
    actual["out"] = ended.stdout
    if failure := failure_record(ended):
        actual["err"] = failure
    return actual


def _refuse(error: OSError) -> None:
    raise cannot("read", error.filename, error)


def _lines(data: bytes) -> list[str]:
    return list(_shown(data.decode("utf-8", "backslashreplace")))


def _shown(text: str) -> Iterator[str]:
    for line, ending in re.findall(r"(?=[\s\S])([^\n]*)(\n?)", text):
        shown = "\t".join(map(harmless, line.split("\t")))
        yield shown if ending else shown + "\n\\ No newline at end of file"
