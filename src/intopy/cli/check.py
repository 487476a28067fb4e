"""`intopy check`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from intopy.cli.common import (
    add_language_option,
    add_search_option,
    apply_settings,
    counted,
    language_of,
    read_source,
    report_error,
    required,
    say,
    show,
)
from intopy.host.errors import Failure, cannot
from intopy.languages import registry

if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Sequence

    from intopy.syntax.diagnostics import Diagnostic, Label
    from intopy.syntax.source import Source

SUMMARY = "find errors in sources without running them"
EXAMPLES = """\
examples:
  intopy check game.lua
  intopy check src tests --globals vim,describe,it
  intopy check src --format json

exit status: 0 no errors (there may be warnings), 1 errors, 2 wrong usage"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SRC",
        help="a file, a folder, or - for standard input",
    )
    parser.add_argument(
        "--format",
        choices=("text", "json"),
        default="text",
        help="how to show the findings (default: text)",
    )
    parser.add_argument(
        "--globals",
        action="extend",
        type=lambda text: text.replace(",", " ").split(),
        default=[],
        metavar="NAME,...",
        help="globals that the host provides, such as vim or string.trim",
    )
    add_language_option(parser)
    add_search_option(parser)


def execute(options: Namespace) -> int:
    settings = apply_settings(options)
    options.globals = [*settings.get("globals", ()), *options.globals]
    if not options.sources:
        options.sources = [required(settings.get("source"), "SRC", "source")]
    failures: list[Failure] = []
    findings = [
        (source, diagnostics)
        for name, sources in _read(options, failures).items()
        for source, diagnostics in zip(
            sources, _check(name, sources, options.globals), strict=True
        )
    ]
    pairs = [(source, each) for source, found in findings for each in found]
    (_show_json if options.format == "json" else _show_text)(pairs)
    for failure in failures:
        report_error(failure)
    errors = sum(diagnostic.severity == "error" for _, diagnostic in pairs)
    if options.format == "text" and findings:
        counts = (
            f"{counted(errors, 'error')}, {counted(len(pairs) - errors, 'warning')}"
        )
        say(f"checked {counted(len(findings), 'file')}: {counts}")
    return 1 if errors or failures else 0


def _read(options: Namespace, failures: list[Failure]) -> dict[str, list[Source]]:
    """The sources of each language, each once. One unreadable file stops no other."""
    sources: dict[str, list[Source]] = {}
    seen: set[str] = set()
    for given in options.sources:
        for path in _files(given, options.lang, failures):
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                try:
                    name = language_of(path, options.lang, options.lua)
                    source = read_source(path, name)
                except Failure as failure:
                    failures.append(failure)
                else:
                    sources.setdefault(name, []).append(source)
    return sources


def _files(given: str, language: str | None, failures: list[Failure]) -> list[str]:
    from pathlib import Path

    from intopy.host.sources import files_under

    def note(error: OSError) -> None:
        failures.append(cannot("read", error.filename, error))

    if not os.path.isdir(given):
        return [given]
    files = [
        str(path)
        for path in files_under(Path(given), note)
        if (name := registry.name_for(path.name)) and language in (None, name)
    ]
    if not files:
        failures.append(Failure(f"found no source files in {given}"))
    return files


def _check(
    name: str, sources: Sequence[Source], provided: Collection[str]
) -> Iterator[Sequence[Diagnostic]]:
    from intopy.syntax.diagnostics import SourceError

    language = registry.load(name)
    hook: registry.Check | None = getattr(language, "check", None)
    if hook is not None:
        yield from hook(sources, provided)
        return
    for source in sources:
        try:
            language.parse(source)
        except SourceError as error:
            yield error.diagnostics
        else:
            yield ()


def _show_text(pairs: Iterable[tuple[Source, Diagnostic]]) -> None:
    from intopy.host.terminal import wants_colour
    from intopy.syntax.diagnostics import render

    colour = wants_colour(sys.stdout)
    show("".join(render(at, [each], colour=colour) + "\n\n" for at, each in pairs))


def _show_json(pairs: Iterable[tuple[Source, Diagnostic]]) -> None:
    import json

    show(json.dumps([_record(*pair) for pair in pairs], indent=2) + "\n")


def _record(source: Source, diagnostic: Diagnostic) -> dict[str, object]:
    def span(label: Label | None) -> dict[str, object]:
        start, end = (label.start, label.end) if label else (0, 0)
        keys = "line", "column", "end_line", "end_column"
        place = *source.position(start), *source.position(end)
        return dict(zip(keys, place, strict=True))

    labels = diagnostic.labels
    return {
        "file": source.name,
        **span(labels[0] if labels else None),
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.title,
        "hint": diagnostic.hint or None,
        "related": [{**span(each), "message": each.message} for each in labels[1:]],
    }
