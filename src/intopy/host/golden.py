"""Comparing sources with their recorded translation, output and diagnostics."""

import difflib
import os
import re
import subprocess
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final, Literal, TypeAlias, get_args

from intopy.host import golden_checksums, outputs, transpiling
from intopy.host.errors import Failure, cannot
from intopy.host.files import short_path
from intopy.host.sources import (
    files_under,
    generated_name,
    has_header,
    is_adopted,
    is_generated,
    is_port_checks,
)
from intopy.languages import registry
from intopy.runtime.dependencies import PATH_VARIABLE
from intopy.syntax.diagnostics import SourceError, escape_controls

Kind: TypeAlias = Literal["py", "out", "err"]

KINDS: Final[tuple[Kind, ...]] = get_args(Kind)
TIME_LIMIT: Final = 60.0
_LONGEST_DIFF: Final = 2000


@dataclass(frozen=True, slots=True)
class Case:
    source: Path
    language: str
    # Where to look for modules after the case's own folder.
    modules: Path | None = None
    # Another source that would have one of the same records.
    conflict: Path | None = None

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
        name = escape_controls(str(self.path))
        if self.actual is None:
            return f"orphaned: {name}"
        if self.recorded is None and self.path.suffix != ".err":
            return f"missing: {name}"
        recorded = self.recorded or b""
        plain = outputs.with_unix_line_ends(recorded)
        # On a CRLF checkout, every line would differ.
        hides_line_ends = b"\r" not in self.actual and plain != self.actual
        diff = difflib.unified_diff(
            _lines(plain if hides_line_ends else recorded),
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

    @property
    def kind(self) -> str:
        return self.path.suffix[1:]


@dataclass(frozen=True, slots=True)
class Comparison:
    case: Case
    mismatches: list[Mismatch]
    # How the program failed, if it did.
    failure: str = ""


def collect(
    folder: Path, project_source: str | None = None, lua: str | None = None
) -> tuple[list[Case], list[Path]]:
    """The cases under a folder, and the records that belong to none of them."""
    modules = None if project_source is None else Path(project_source).absolute()
    if modules is not None and modules.is_file():
        modules = modules.parent
    files = list(files_under(folder, _raise_unreadable))
    # A ported package has its own checks, and its records have no source.
    ports = {path.parent for path in files if is_port_checks(path)}
    files = [path for path in files if ports.isdisjoint(path.parents)]
    cases = [
        Case(path, registry.with_lua(language, lua), modules)
        for path in files
        if (language := registry.name_for(path.name))
    ]
    owners: dict[Path, list[Path]] = {}
    for case in cases:
        for kind in KINDS:
            owners.setdefault(case.record(kind), []).append(case.source)
    orphans = [
        path
        for path in files
        if path not in owners
        and (path.suffix in (".out", ".err") or is_generated(path))
    ]
    return [
        replace(case, conflict=_conflicting_source(case, owners)) for case in cases
    ], orphans


def _conflicting_source(case: Case, owners: dict[Path, list[Path]]) -> Path | None:
    sharers = (source for kind in KINDS for source in owners[case.record(kind)])
    return next((source for source in sharers if source != case.source), None)


def compare(
    case: Case, kinds: Collection[Kind] = KINDS, time_limit: float = TIME_LIMIT
) -> Comparison:
    """Raises `Failure` for an unreadable file, a shared name, or too long a run."""
    if case.conflict is not None:
        raise Failure(
            f"{case.source} would share records with {case.conflict}; rename one"
        )
    try:
        data = case.source.read_bytes()
    except OSError as error:
        raise cannot("read", case.source, error) from None
    actual, failure = _actual_records(case, data, kinds, time_limit)
    checksums = golden_checksums.read_checksums(case.source)
    translation = outputs.existing(case.record("py")) or b""
    is_crlf = b"\r\n" in data or b"\r\n" in translation
    mismatches = []
    for kind in kinds:
        path = case.record(kind)
        if kind == "py" and is_adopted(path):
            continue
        recorded = outputs.existing(path)
        # A missing record counts as empty, so a silent module needs no `.out`.
        old, new = recorded or b"", actual.get(kind, b"")
        if kind == "py" and old and new:
            agrees = outputs.is_fresh(old, new)
        else:
            written = checksums.get(kind, "")
            agrees = golden_checksums.is_same_output(
                old, new, written, is_crlf_checkout=is_crlf
            )
        if not agrees:
            mismatches.append(Mismatch(path, recorded, actual.get(kind)))
    return Comparison(case, mismatches, failure)


def update(comparison: Comparison, *, force: bool = False) -> list[str]:
    """Rewrites all of a case's records, or none, and returns a report.

    Raises `Failure` if the user may have written or edited any of them.
    """
    case, mismatches = comparison.case, comparison.mismatches
    if not mismatches:
        return []
    before = golden_checksums.read_checksums(case.source)
    checksums = dict(before)
    if not checksums and not _looks_recorded(case):
        checksums = dict.fromkeys(("out", "err"), golden_checksums.NEVER_WRITTEN)
    # Records from before checksums were kept are replaced, but a copy is saved.
    unverified = [it for it in mismatches if it.kind not in ("py", *checksums)]
    for each in mismatches:
        outputs.check_not_source(each.path, case.source)
        if not force and each not in unverified:
            written = checksums.get(each.kind, "")
            known = "" if written == golden_checksums.NEVER_WRITTEN else written
            outputs.check_replaceable(
                each.path, each.recorded, case.source, known, each.actual or b""
            )
    notes = [
        f"kept: {golden_checksums.keep_copy(each.path, each.recorded)}"
        for each in unverified
        if each.recorded and not force
    ]
    if not before and checksums:
        # Written first, or an interrupted update would look like a case with none.
        golden_checksums.write_checksums(case.source, checksums)
    for each in mismatches:
        if each.actual is None:
            outputs.remove(each.path)
        else:
            outputs.write(each.path, each.actual)
        if each.kind != "py":
            checksums[each.kind] = outputs.checksum(each.actual or b"")
            golden_checksums.write_checksums(case.source, checksums)
        notes.append(f"{'removed' if each.actual is None else 'wrote'}: {each.path}")
    if comparison.failure:
        notes.append(f"recorded as failing: {case.source} ({comparison.failure})")
    return list(map(escape_controls, notes))


def _looks_recorded(case: Case) -> bool:
    """Whether its translation, or its diagnostics, lie beside it."""
    name = re.escape(os.fsencode(case.source.name))
    diagnostics = outputs.existing(case.record("err")) or b""
    has_errors = re.match(name + rb"(:\d+:\d+)?: error: ", diagnostics)
    return has_header(outputs.existing(case.record("py")) or b"") or bool(has_errors)


def execute(
    arguments: list[str],
    folder: Path,
    time_limit: float = TIME_LIMIT,
    modules: Path | None = None,
    variables: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Runs Python in a folder, whose files `-P` keeps from shadowing any module."""
    environment = {**os.environ, **(variables or {})}
    if modules is not None:
        # Relative, since messages hold a module's path, and a checkout may move.
        path = Path(
            short_path(str(modules.resolve()), str(folder.resolve()))
        ).as_posix()
        folders = filter(None, [path, environment.get(PATH_VARIABLE)])
        environment[PATH_VARIABLE] = os.pathsep.join(folders)
    ended = subprocess.run(
        [sys.executable, "-P", *arguments],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=time_limit,
    )
    # Records are the same on every system.
    ended.stdout = ended.stdout.replace(os.linesep.encode(), b"\n")
    ended.stderr = ended.stderr.replace(os.linesep.encode(), b"\n")
    return ended


def failure_record(ended: subprocess.CompletedProcess[bytes]) -> bytes:
    """What `NAME.err` holds for a program that ran."""
    status = b"exit status %d\n" % ended.returncode if ended.returncode else b""
    return ended.stderr + status


def _actual_records(
    case: Case, data: bytes, kinds: Collection[Kind], time_limit: float
) -> tuple[dict[Kind, bytes], str]:
    """What each record should hold, and how the case failed, if it did."""
    name = case.source.name
    job = transpiling.Job(str(case.source), data, case.language, "script", False)
    first = [str(case.modules)] if case.modules else []
    try:
        actual: dict[Kind, bytes] = {
            "py": transpiling.cached(job, first) or transpiling.translate(job, first)
        }
    except SourceError as error:
        if error.source.name == job.path:
            error.source = replace(error.source, name=name)
        return {"err": f"{error}\n".encode()}, "refused"
    if "out" not in kinds and "err" not in kinds:
        return actual, ""
    try:
        # Always named, or a pyproject.toml near the case might choose another.
        version = registry.dialect_of(case.language) or registry.USUAL_LUA
        command = ["-m", "intopy", "run", "--lua", version, "--", name]
        ended = execute(command, case.source.parent, time_limit, case.modules)
    except subprocess.TimeoutExpired:
        raise Failure(f"{case.source} still ran after {time_limit:g} s") from None
    actual["out"] = ended.stdout
    if failure := failure_record(ended):
        actual["err"] = failure
    return actual, f"exit status {ended.returncode}" if ended.returncode else ""


def _raise_unreadable(error: OSError) -> None:
    raise cannot("read", error.filename, error)


def _lines(data: bytes) -> list[str]:
    return list(_shown(data.decode("utf-8", "backslashreplace")))


def _shown(text: str) -> Iterator[str]:
    for line, ending in re.findall(r"(?=[\s\S])([^\n]*)(\n?)", text):
        shown = "\t".join(map(escape_controls, line.split("\t")))
        yield shown if ending else shown + "\n\\ No newline at end of file"
