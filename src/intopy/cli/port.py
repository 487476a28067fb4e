"""`intopy port`."""

from __future__ import annotations

import gc
import os
import shlex
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from intopy.cli.common import (
    add_search_option,
    add_version_option,
    language_of,
    positive,
    say,
    show,
)
from intopy.languages import registry
from intopy.runtime.dependencies import PATH_VARIABLE, search_path
from intopy.runtime.pausing import collector_paused

SUMMARY = "turn a Lua project into a typed Python package"
EXAMPLES = """\
Each --run names a program or a test script in SRC. It runs exactly while types
are recorded, and must then print the same on the port.

examples:
  intopy port src -o depot --run 'main.lua 1000' --run test.lua
  python -m depot.main 1000     run the port
  pytest depot                  check later edits against the runs"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SRC", help="a folder or a file")
    add("-o", "--output", required=True, metavar="OUT", help="the package's folder")
    add(
        "--run",
        action="append",
        default=[],
        type=_words,
        metavar="'FILE ARGS'",
        help="a script to record and verify with; may be repeated",
    )
    add("--force", action="store_true", help="overwrite the files of an earlier port")
    add("--format", choices=["text", "json"], default="text", help="of the report")
    add(
        "--timeout",
        type=positive,
        default=600,
        metavar="SECONDS",
        help="the time limit for each exact run (default: %(default)s)",
    )
    add("--verbose", action="store_true", help="show each step, and why a round failed")
    add_version_option(parser)
    add_search_option(parser)


def _words(text: str) -> list[str]:
    try:
        words = shlex.split(text.replace(os.sep, "/"))
    except ValueError as error:
        raise ArgumentTypeError(f"{str(error).lower()} in {text!r}") from None
    if not words:
        raise ArgumentTypeError("expected a script, and any arguments")
    return words


def execute(options: Namespace) -> int:
    from pathlib import Path

    from intopy.cli.progress import timed_status
    from intopy.emit.ports import Run
    from intopy.host.porting.port import Request, port
    from intopy.host.porting.verifying import Unmendable

    source = Path(options.source)
    language = language_of(
        str(source), registry.DEFAULT if source.is_dir() else None, options.lua
    )
    runs = [Run(script, tuple(arguments)) for script, *arguments in options.run]
    # The scripts run from another folder.
    if search_path():
        os.environ[PATH_VARIABLE] = os.pathsep.join(map(os.path.abspath, search_path()))
    start = time.monotonic()
    try:
        with timed_status() as show_status, collector_paused():

            def explain(text: str) -> None:
                if options.verbose:
                    show_status("")
                    print(text.rstrip(), file=sys.stderr)

            def show_step(text: str) -> None:
                explain(f"[{time.monotonic() - start:.1f} s] {text}")
                show_status(text)

            target, limit = Path(options.output), options.timeout
            report = port(
                Request(
                    source,
                    target,
                    runs,
                    language,
                    options.force,
                    limit,
                    show_step,
                    explain,
                )
            )
            # The process is ending, so the last translation need not be collected.
            gc.freeze()
    except Unmendable as failure:
        print(failure.details, file=sys.stderr)
        say(f"{failure}; nothing was written")
        return 1
    show(report.as_json() if options.format == "json" else report.as_text())
    return 0
