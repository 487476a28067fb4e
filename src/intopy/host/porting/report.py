"""What a port achieved, and what stayed dynamic, as text and as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Final

from intopy.emit.literals import visible
from intopy.emit.ports import Cause, Draft, Figures, Finding, Share
from intopy.host.porting.package import Sources
from intopy.host.porting.verifying import Demotion

_MOST_SHOWN: Final = 20
_OUTCOMES: Final = {
    "line": "arithmetic keeps its exact form",
    "module": "the module stays exact",
    "positions": "the module stays exact, with a map of its Lua positions",
    "files": "files stay Lua's",
    "globals": "globals stay in `_G`",
    "text": "strings stay bytes",
    "integers": "integers keep wrapping",
}


@dataclass(frozen=True)
class Report:
    package: str
    # For each source, its Python file and whether it is "typed" or "exact".
    modules: Mapping[str, tuple[str, str]]
    figures: Figures
    # Each script's command line and exit status.
    runs: Sequence[tuple[str, int]]
    findings: Sequence[Finding]
    warnings: Sequence[str]

    def as_json(self) -> str:
        figures = self.figures
        document = {
            "package": self.package,
            "modules": [
                {"source": source, "python": path, "form": form}
                for source, (path, form) in self.modules.items()
            ],
            "typed_parameters": _share_as_json(figures.parameters),
            "covered_lines": figures.coverage and _share_as_json(figures.coverage),
            "runs": [{"command": run, "status": status} for run, status in self.runs],
            "departures": {
                "unwrapped_integers": figures.unwrapped_integers,
                "character_counts": figures.character_counts,
            },
            "dynamic": [asdict(finding) for finding in self.findings],
            "warnings": self.warnings,
        }
        return json.dumps(document, indent=2) + "\n"

    def as_text(self) -> str:
        return "".join(f"{visible(line)}\n" for line in self._lines())

    def _lines(self) -> Iterator[str]:
        figures = self.figures
        exact = sum(form == "exact" for _, form in self.modules.values())
        yield f"Ported to {self.package}"
        yield f"  modules     {len(self.modules) - exact} typed, {exact} exact"
        yield f"  typed       {_share_as_text(figures.parameters, 'parameters')}"
        if figures.coverage is None:
            yield "  covered     nothing was run; name a program or a test with --run"
        else:
            yield f"  covered     {_share_as_text(figures.coverage, 'lines')}"
            yield f"  verified    {', '.join(run for run, _ in self.runs)}"
        integers, counts = figures.unwrapped_integers, figures.character_counts
        yield f"  departures  {integers} where an integer grows instead of wrapping"
        yield f"              {counts} where text counts characters, not bytes"
        if self.findings:
            yield from ("", "What stayed dynamic, largest effect first:")
        for finding in self.findings[:_MOST_SHOWN]:
            place = f"{finding.file}:{finding.line}: " if finding.file else ""
            yield f"  {place}{finding.reason}"
            if finding.mend:
                yield f"    to mend: {finding.mend}"
        if (hidden := len(self.findings) - _MOST_SHOWN) > 0:
            yield f"  and {hidden} more, which --format json lists"
        for warning in self.warnings:
            yield from ("", f"warning: {warning}")


def all_findings(
    draft: Draft, demotions: Mapping[Cause, Demotion], sources: Sources
) -> list[Finding]:
    """Largest effect first, with each file's path as the user would type it."""
    explained = {(it.file, it.line) for it in demotions if it.kind == "line"}
    findings = [it for it in draft.findings if (it.file, it.line) not in explained]
    for cause, (reason, mend) in demotions.items():
        is_whole = cause.kind in ("module", "positions")
        if cause.file in draft.exact and not is_whole:
            continue
        if cause.kind == "module" and demotions.get(
            replace(cause, kind="positions")
        ) == (reason, mend):
            continue
        outcome = _OUTCOMES.get(cause.kind, f"{cause} stays dynamic")
        lines = sources.files.get(cause.file, b"").splitlines()
        span = lines[cause.line - 1 : max(cause.line, cause.last_line)]
        # There are about as many expressions as words.
        weight = len(b" ".join(span if cause.line else lines).split())
        line = cause.line or 1
        findings.append(Finding(cause.file, line, f"{outcome}: {reason}", mend, weight))
    findings.sort(key=lambda it: (-it.weight, it.file, it.line))
    return [
        replace(it, file=it.file and str(sources.folder / it.file))
        for it in dict.fromkeys(findings)
    ]


def _share_as_json(share: Share) -> dict[str, int]:
    return {"count": share.part, "of": share.whole}


def _share_as_text(share: Share, noun: str) -> str:
    if not share.whole:
        return f"there are no {noun}"
    return (
        f"{100 * share.part // share.whole}% of {noun} ({share.part} of {share.whole})"
    )
