"""The command line's grammar, and how a command's errors are reported."""

import gc
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import Final

from intopy.cli import (
    build,
    check,
    data,
    golden,
    port,
    repl,
    run,
    tokens,
    transpile,
    tree,
)
from intopy.cli.common import Command, UsageError, report_error
from intopy.host.settings import configured_lua
from intopy.version import VERSION

COMMANDS: Final[dict[str, Command]] = {
    "transpile": transpile,
    "port": port,
    "build": build,
    "run": run,
    "repl": repl,
    "check": check,
    "data": data,
    "golden": golden,
    "tokens": tokens,
    "ast": tree,
}
EXAMPLES: Final = """\
examples:
  intopy run game.lua                   run a program
  intopy transpile game.lua -o game.py  translate it; then: python game.py
  intopy transpile src -o build         translate a folder
  intopy transpile --help               more on one command

exit status: 0 success, 1 a bad program or a failed check, 2 wrong usage"""


def dispatch(arguments: list[str]) -> int:
    parser = ArgumentParser(
        prog="intopy",
        description="Translate Lua, Scheme, Monkey, Klua, name lists and PEG"
        " grammars\ninto exact, readable and fast Python.",
        epilog=EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "-v", "--version", action="version", version=f"intopy {VERSION}"
    )
    choices = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for name, command in COMMANDS.items():
        command.configure(
            choices.add_parser(
                name,
                help=command.SUMMARY,
                description=f"{command.SUMMARY[0].upper()}{command.SUMMARY[1:]}.",
                epilog=command.EXAMPLES,
                formatter_class=RawDescriptionHelpFormatter,
                allow_abbrev=False,
            )
        )
    options = parser.parse_args(arguments)
    if options.command is None:
        parser.exit(2, parser.format_help())
    try:
        if "lua" in options and options.lua is None:
            options.lua = configured_lua()
        return COMMANDS[options.command].execute(options)
    except UsageError as error:
        choices.choices[options.command].error(str(error))
    except Exception as error:
        report_error(error)
        return 1
    finally:
        # The process is ending, so the trees need not be freed one node at a time.
        gc.freeze()
