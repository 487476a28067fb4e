"""`intopy golden`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Final

from intopy.cli.common import (
    add_jobs_option,
    add_version_option,
    apply_settings,
    counted,
    positive,
    report_error,
    required,
    say,
    show,
    with_traceback_note,
)
from intopy.host.errors import Failure

if TYPE_CHECKING:
    from intopy.host.golden import Case, Comparison

SUMMARY = "compare sources with their recorded translation and output"
EXAMPLES = """\
Beside each source NAME.lua lie NAME.py, its translation; NAME.out, what it
prints; and NAME.err, its diagnostics or how it fails.

examples:
  intopy golden tests --update            record them
  intopy golden tests                     show what has changed
  intopy golden tests --update --only py  accept new translations, and no more"""

_DIFF_STYLES: Final = {"+": "32", "-": "31", "@": "36"}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", metavar="DIR", help="the folder to search for sources")
    add("--update", action="store_true", help="rewrite the records that differ")
    add(
        "--only",
        action="append",
        choices=["py", "out", "err"],
        help="deal with this kind of record alone; may be repeated",
    )
    add("--force", action="store_true", help="overwrite edited and foreign files")
    add(
        "--timeout",
        type=positive,
        metavar="SECONDS",
        help="the time limit for each program (default: 60)",
    )
    add_version_option(parser)
    add_jobs_option(parser)


def execute(options: Namespace) -> int:
    from pathlib import Path

    from intopy.cli.progress import progress
    from intopy.host import golden
    from intopy.host.parallel import in_parallel

    settings = apply_settings(options, "jobs", "timeout")
    folder = Path(required(options.folder or settings.get("golden"), "DIR", "golden"))
    if not folder.is_dir():
        raise Failure(f"{folder} is not a folder")
    options.only = [kind for kind in golden.KINDS if kind in (options.only or [kind])]
    options.timeout = options.timeout or golden.TIME_LIMIT
    cases, orphans = golden.collect(folder, settings.get("source"), options.lua)
    orphans = [path for path in orphans if path.suffix[1:] in options.only]
    if not cases and not orphans:
        raise Failure(f"found no source files in {folder}")
    results = {}
    with (
        progress(len(cases)) as advance,
        in_parallel(partial(_compare, options), cases, options.jobs) as outcomes,
    ):
        for case, result in outcomes:
            results[case] = result
            advance(str(case.source))
    states = [_report_or_update(results[case], options) for case in cases]
    for path in orphans:
        _show_diff(golden.Mismatch(path, b"", None).describe() + " has no source")
    states += ["orphaned"] * len(orphans)
    summary = ", ".join(
        f"{states.count(state)} {state}"
        for state in ("passed", "updated", "failed", "orphaned")
        if state in states
    )
    show(f"{counted(len(cases), 'case')}: {summary}\n")
    if orphans and options.update:
        say("--update deletes no file whose source is gone; delete those yourself")
    return 1 if orphans or "failed" in states else 0


def _compare(options: Namespace, case: Case) -> Comparison | Exception:
    from intopy.host.golden import compare

    try:
        return compare(case, options.only, options.timeout)
    except Exception as error:
        return with_traceback_note(error, str(case.source))


def _report_or_update(result: Comparison | Exception, options: Namespace) -> str:
    from intopy.host.golden import update

    if isinstance(result, Exception):
        report_error(result)
        return "failed"
    if not result.mismatches:
        return "passed"
    if not options.update:
        for mismatch in result.mismatches:
            _show_diff(mismatch.describe())
        return "failed"
    try:
        notes = update(result, force=options.force)
    except Failure as failure:
        report_error(failure)
        return "failed"
    show("".join(f"{note}\n" for note in notes))
    return "updated"


def _show_diff(text: str) -> None:
    from intopy.host.terminal import wants_colour

    if wants_colour(sys.stdout):
        text = "\n".join(
            f"\x1b[{_DIFF_STYLES.get(line[:1], '0')}m{line}\x1b[0m"
            for line in text.split("\n")
        )
    show(text + "\n")
