"""`intopy run`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from intopy.host.project_file import may_set
from intopy.languages import registry

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

SUMMARY = "run a program"
EXAMPLES = """\
examples:
  intopy run game.lua --level 3       all that follows FILE goes to the program
  intopy run -e 'print(2^10)'
  intopy run -e 'DEBUG = true' game.lua
  echo 'print(...)' | intopy run - a b"""


def configure(parser: ArgumentParser) -> None:
    from argparse import REMAINDER

    from intopy.cli.common import add_language_option, add_search_option

    parser.usage = "%(prog)s [-h] [OPTIONS] [-e CODE] FILE [ARGS ...]"
    add_language_option(parser)
    add_search_option(parser)
    parser.add_argument(
        "--pdb", action="store_true", help="step through the source's lines in pdb"
    )
    parser.add_argument(
        "-e",
        dest="chunks",
        action="append",
        default=[],
        metavar="CODE",
        help="run CODE first, and then FILE is optional; may be repeated",
    )
    parser.add_argument(
        "words",
        nargs=REMAINDER,
        metavar="FILE [ARGS ...]",
        help="the program, or - for standard input, and its arguments",
    )


def execute(options: Namespace) -> int:
    from intopy.cli.common import UsageError, language_of

    words = options.words[1:] if options.words[:1] == ["--"] else options.words
    if not words and not options.chunks:
        raise UsageError("give a FILE, - for standard input, or -e CODE")
    script = words[0] if words else None
    language = language_of("-" if script is None else script, options.lang, options.lua)
    run = registry.load(language).run
    if not options.pdb:
        return run(script, words[1:], options.chunks)
    if script is None or registry.name_for(script) is None:
        raise UsageError("--pdb needs a FILE that has its language's ending")
    from intopy.host.debugging import Debugger

    status = Debugger().runcall(run, script, words[1:], options.chunks)
    return 1 if status is None else status


def without_parser(words: list[str]) -> int | None:
    """Runs the usual command lines, since argparse would add a third to start-up."""
    version, chunks = None, []
    if len(words) > 1 and words[0] == "--lua":
        version, words = words[1], words[2:]
    while len(words) > 1 and words[0] == "-e":
        chunks.append(words[1])
        words = words[2:]
    if not words:
        language = registry.DEFAULT if chunks else None
    else:
        language = None if words[0].startswith("-") else registry.name_for(words[0])
    if language is None:
        return None
    if version is None and may_set("lua"):
        from intopy.host.errors import Failure
        from intopy.host.settings import configured_lua

        try:
            version = configured_lua()
        except Failure:
            return None  # The full parser reports it.
    try:
        language = registry.with_lua(language, version)
    except ValueError:
        return None
    return registry.load(language).run(words[0] if words else None, words[1:], chunks)
