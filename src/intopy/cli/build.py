"""`intopy build`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from intopy.cli.common import counted, show

SUMMARY = "compile a ported package to machine code, with mypyc"
EXAMPLES = """\
It needs a C compiler, and: pip install 'intopy[native]'

examples:
  intopy build depot -o built
  PYTHONPATH=built python -P -m depot.main 1000    run the build"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("package", metavar="PACKAGE", help="the package's folder")
    add("-o", "--output", required=True, metavar="DIR", help="gets DIR/PACKAGE")
    add("--format", choices=["text", "json"], default="text", help="of the report")
    add("--keep", metavar="DIR", help="leave the rewritten Python and the C there")


def execute(options: Namespace) -> int:
    import json
    from pathlib import Path

    from intopy.cli.progress import timed_status
    from intopy.host.building.build import Request, build

    source, output = Path(options.package), Path(options.output)
    keep = Path(options.keep) if options.keep else None
    with timed_status() as show_status:
        report = build(Request(source, output, keep, show_status))
    if options.format == "json":
        show(json.dumps(report._asdict(), indent=2) + "\n")
        return 0
    lines = [
        f"Built {report.target}: {counted(len(report.compiled), 'module')} compiled"
    ]
    for path, reason in report.interpreted.items():
        lines.append(f"{path} stays interpreted: {reason}")
    show("\n".join(lines) + "\n")
    return 0
