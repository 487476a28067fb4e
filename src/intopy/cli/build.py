"""`intopy build`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from intopy.cli.common import counted, say, show

if TYPE_CHECKING:
    from intopy.host.building.build import Report

SUMMARY = "compile a ported package to machine code, with mypyc"
EXAMPLES = """\
It needs a C compiler, and: pip install 'intopy[native]'

examples:
  intopy build depot -o built
  PYTHONPATH=built python -P -m depot.main 1000    run the build
  intopy build depot -o dist --wheel               make a wheel for pip"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("package", metavar="PACKAGE", help="the package's folder")
    add("-o", "--output", required=True, metavar="DIR", help="gets DIR/PACKAGE")
    add("--wheel", action="store_true", help="write a wheel into DIR instead")
    add("--format", choices=["text", "json"], default="text", help="of the report")
    add("--keep", metavar="DIR", help="leave the rewritten Python and the C there")


def execute(options: Namespace) -> int:
    import json
    from pathlib import Path

    from intopy.cli.progress import timed_status
    from intopy.host.building.build import Request, build
    from intopy.host.building.output.checking import ChecksFailed

    source, output = Path(options.package), Path(options.output)
    keep = Path(options.keep) if options.keep else None
    try:
        with timed_status() as show_status:
            report = build(Request(source, output, options.wheel, keep, show_status))
    except ChecksFailed as failure:
        print(failure.details.rstrip(), file=sys.stderr)
        say(f"{failure}; nothing was written")
        return 1
    if options.format == "json":
        show(json.dumps(report._asdict(), indent=2) + "\n")
    else:
        show("".join(f"{line}\n" for line in _lines(report)))
    return 0


def _lines(report: Report) -> Iterator[str]:
    target, checks = report.target, report.checks
    yield f"{target} is up to date" if report.was_up_to_date else f"Built {target}"
    compiled, interpreted = len(report.compiled), len(report.interpreted)
    yield f"  modules     {compiled} compiled, {interpreted} interpreted"
    passed = counted(checks, "golden check") if checks else "nothing: no golden checks"
    yield f"  verified    {passed}"
    if interpreted:
        yield from ("", "What stays interpreted:")
    for path, reason in report.interpreted.items():
        yield f"  {path}: {reason}"
