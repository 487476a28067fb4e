"""`intopy transpile`."""

import gc
import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from intopy.cli.common import (
    STANDARD_STREAM,
    UsageError,
    add_jobs_option,
    add_language_option,
    add_search_option,
    apply_settings,
    display_name,
    language_of,
    read,
    required,
    say,
    show,
)
from intopy.languages import registry

SUMMARY = "translate a file or a folder into Python"
EXAMPLES = """\
examples:
  intopy transpile game.lua                print the translation
  intopy transpile game.lua -O -o game.py  write a faster, less readable one
  intopy transpile src -o build            mirror a folder
  intopy transpile src -o build --check    fail if build is out of date
  intopy transpile src -o build --watch    do it again after each change"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        nargs="?",
        metavar="SRC",
        help="a file, a folder, or - for standard input (default: from pyproject.toml)",
    )
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="the file or folder to write (default: standard output)",
    )
    add(
        "-O",
        "--optimise",
        action=BooleanOptionalAction,
        help="expand helpers into inline guards: faster, but harder to read",
    )
    add(
        "--library",
        action=BooleanOptionalAction,
        help="assume nothing about who loads the file (always so for a folder)",
    )
    add("--check", action="store_true", help="write nothing; fail if OUT is stale")
    add("--force", action="store_true", help="overwrite edited and foreign files")
    add("--watch", action="store_true", help="keep OUT up to date until Ctrl-C")
    add_jobs_option(parser)
    add_language_option(parser)
    add_search_option(parser)


def execute(options: Namespace) -> int:
    settings = apply_settings(options, "optimise", "library", "jobs")
    # A source that is named must not land in the place of the project's own.
    if options.source is None:
        options.source = required(settings.get("source"), "SRC", "source")
        if options.output is None:
            options.output = settings.get("output")
    if options.output == STANDARD_STREAM:
        options.output = None
    if options.output == "":
        raise UsageError("OUT is empty")
    if options.check and options.output is None:
        raise UsageError("--check needs -o OUT, the output to check")
    if not options.watch:
        if not os.path.isdir(options.source):
            # The process ends with its one file, so a search for garbage is waste.
            gc.disable()
        return _transpile(options)
    if options.check or options.output is None or options.source == STANDARD_STREAM:
        raise UsageError("--watch needs a file or folder and -o OUT, without --check")
    if not os.path.exists(options.source):
        read(options.source)  # Its failure is the explanation.
    from intopy.cli.watch import watch

    watch(options.source, lambda: _transpile(options))


def _transpile(options: Namespace) -> int:
    if options.source == STANDARD_STREAM or not os.path.isdir(options.source):
        return _transpile_file(options)
    if options.output is None:
        raise UsageError(f"{options.source} is a folder, so it needs -o OUT")
    if os.path.isfile(options.output):
        raise UsageError(
            f"{options.source} is a folder, but {options.output} is a file"
        )
    from intopy.cli.mirror import Mirror

    return Mirror(options).run()


def _transpile_file(options: Namespace) -> int:
    from pathlib import Path

    from intopy.host import outputs, transpiling
    from intopy.host.sources import generated_name, is_adopted

    language = language_of(options.source, options.lang, options.lua)
    job = transpiling.Job(
        display_name(options.source),
        read(options.source),
        language,
        "library" if options.library else "script",
        bool(options.optimise),
    )
    text = transpiling.cached(job) or transpiling.translate(job)
    if options.output is None:
        show(text)
        return 0
    target = Path(options.output)
    if os.path.isdir(target) or options.output.endswith(("/", os.sep)):
        target /= generated_name(Path(job.path))
    if is_adopted(target):
        say(f"{target} is adopted, and no longer follows {job.path}")
        return 0
    is_written = outputs.write_translation(
        target, text, Path(options.source), check=options.check, force=options.force
    )
    if is_written and target.stem in sys.stdlib_module_names and target.suffix == ".py":
        better = generated_name(target.with_suffix(registry.entry(language).endings[0]))
        say(f"warning: {target} shadows Python's own module; {better} would not")
    return 0
