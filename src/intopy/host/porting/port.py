"""The steps of `intopy port`: run, record, translate, verify, write and report."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from intopy.emit.ports import Porter, Run
from intopy.host.errors import Failure
from intopy.host.files import short_path
from intopy.host.porting import checks, package, patterns
from intopy.host.porting.package import Sources, Stage
from intopy.host.porting.report import Report, all_findings
from intopy.host.porting.runs import Baseline, as_characters, command_of, run_module
from intopy.host.porting.type_checking import require_mypy
from intopy.host.porting.verifying import Verifier
from intopy.languages import registry

if TYPE_CHECKING:
    from intopy.languages.registry import Port


def _ignore(text: str) -> None:
    pass


@dataclass(frozen=True)
class Request:
    source: Path
    target: Path
    runs: Sequence[Run] = ()
    language: str = registry.DEFAULT
    force: bool = False
    # For each exact run, in seconds.
    time_limit: float = 600.0
    # Shows what is under way, and what each round found.
    show: Callable[[str], None] = _ignore
    explain: Callable[[str], None] = _ignore


def port(request: Request) -> Report:
    """Writes nothing unless every run passes. Raises `Failure` or `SourceError`."""
    start: Port | None = getattr(registry.load(request.language), "port", None)
    if start is None:
        raise Failure(
            f"only Lua can be ported, and {request.source} is {request.language}"
        )
    package.check_target(request.target, request.source, request.force)
    sources = package.read_sources(request.source, request.language, request.target)
    runs = list(dict.fromkeys(_resolved(run, sources, request) for run in request.runs))
    require_mypy()
    request.show("reading")
    porter = start(sources.folder, sources.files, runs)
    with TemporaryDirectory(prefix="intopy-", ignore_cleanup_errors=True) as temporary:
        root = Path(temporary).resolve()
        stage = Stage(root, package.name_of(request.target))
        baselines = [_observe(run, porter, sources, root, request) for run in runs]
        verifier = Verifier(
            porter, sources, baselines, stage, request.show, request.explain
        )
        draft = verifier.verify()
        files = {path: text.encode() for path, text in draft.files.items()}
        for baseline in baselines:
            files = (
                checks.data_files(baseline, sources, request.source.is_dir()) | files
            )
        stage.update(files)
        planned = [_plan_check(it, porter, sources, stage, request) for it in baselines]
    files |= checks.check_files(planned, files)
    package.install(request.target, files, request.source, request.force)
    modules = {
        file: (porter.path_of(file), "exact" if file in draft.exact else "typed")
        for file in sorted(sources.files)
    }
    return Report(
        str(request.target),
        modules,
        draft.figures,
        [(command_of(it.run), min(it.expectation.statuses)) for it in baselines],
        all_findings(draft, verifier.demotions, sources),
        list(_warnings(planned, verifier.objections, sources)),
    )


def _resolved(run: Run, sources: Sources, request: Request) -> Run:
    """A script is named from the sources' folder, or else from the current one."""
    for path in (sources.folder / run.script, Path(run.script)):
        script = Path(short_path(str(path), str(sources.folder))).as_posix()
        if script in sources.files:
            return run._replace(script=script)
    raise Failure(
        f"--run names {run.script}, which is not a source in {request.source}"
    )


def _observe(
    run: Run, porter: Porter, sources: Sources, root: Path, request: Request
) -> Baseline:
    request.show(f"running {command_of(run)}")
    baseline = Baseline(run, porter, sources.folder, root / ".log", request.time_limit)
    request.show(f"recording {command_of(run)}")
    porter.record(run)
    return baseline


def _plan_check(
    baseline: Baseline, porter: Porter, sources: Sources, stage: Stage, request: Request
) -> checks.Check:
    """A check runs from the package if it can, so that the Lua may be deleted."""
    run, module = baseline.run, porter.module_of(baseline.run.script)
    if checks.uses_its_folder(baseline, sources):
        request.show(f"running {command_of(run)} from the package")
        name, limit = f"{stage.folder.name}.{module}", baseline.patience
        ended = run_module(stage.root, name, run.arguments, stage.folder, limit)
        if baseline.expectation.difference(ended):
            way = short_path(
                str(sources.folder.resolve()), str(request.target.resolve())
            )
            return checks.Check(baseline, module, Path(way).as_posix())
    return checks.Check(baseline, module, os.curdir)


def _warnings(
    planned: Sequence[checks.Check], objections: Sequence[str], sources: Sources
) -> Iterator[str]:
    for baseline, _, folder in planned:
        command, first = command_of(baseline.run), baseline.samples[0]
        if first.status:
            errors = as_characters(first.errors)
            reason = errors.strip().partition("\n")[0][:200].removeprefix("intopy: ")
            yield (
                f"{command} ends with status {first.status} in Lua too"
                + (f": {reason}" if reason else "")
            )
            yield from re.findall(r"(?m)^intopy: hint: (.*)", errors)
        if patterns.is_mostly_unstable(baseline.expectation.output, first.output):
            yield f"{command} prints something else on each run, so it verifies little"
        if folder != os.curdir:
            yield f"the check of {command} still needs the files in {sources.folder}"
    yield from (f"in exact code, {each}" for each in objections)
