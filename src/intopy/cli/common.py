"""What the commands share."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING, Final, Protocol

from intopy.host.errors import Failure, cannot
from intopy.languages import registry
from intopy.runtime.dependencies import search_also

if TYPE_CHECKING:
    from intopy.host.settings import Settings
    from intopy.syntax.source import Source

STANDARD_STREAM: Final = "-"


class Command(Protocol):
    """A module of this package."""

    SUMMARY: str
    EXAMPLES: str

    def configure(self, parser: ArgumentParser) -> None: ...

    def execute(self, options: Namespace) -> int: ...


class UsageError(Exception):
    """The command line itself is wrong."""


def add_language_option(
    parser: ArgumentParser, default: str = "from the file's ending"
) -> None:
    option = parser.add_argument("--lang", choices=registry.Names(), metavar="LANG")
    # From 3.14 `add_argument` tries out the help, which would look for every language.
    option.help = f"the source's language: %(choices)s (default: {default})"
    add_version_option(parser)


def add_version_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--lua",
        type=_version,
        metavar="VERSION",
        help=f"the version of Lua: {', '.join(registry.LUA_VERSIONS)}"
        f" (default: from pyproject.toml, or {registry.USUAL_LUA})",
    )


def _version(text: str) -> str:
    try:
        registry.with_lua("lua", text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
    return text


def add_search_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-I",
        type=search_also,
        metavar="DIR",
        help="also look here for modules, libraries and includes; may be repeated",
    )


def add_jobs_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-j",
        "--jobs",
        type=positive,
        metavar="N",
        help="how many processes to use (default: one for each core)",
    )


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 1_000_000:
        raise ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def apply_settings(options: Namespace, *names: str) -> Settings:
    """Gives the project's defaults to those of these options that were left out."""
    from intopy.host.settings import find_settings

    settings = find_settings()
    for name in names:
        if getattr(options, name) is None:
            setattr(options, name, settings.get(name))
    return settings


def required(path: str | None, argument: str, key: str) -> str:
    if path is None:
        raise UsageError(f"give {argument}, or set {key} in [tool.intopy]")
    return path


def language_of(path: str, chosen: str | None, lua: str | None) -> str:
    """`chosen` and `lua` are the values of `--lang` and `--lua`."""
    return registry.with_lua(_plain_language_of(path, chosen), lua)


def _plain_language_of(path: str, chosen: str | None) -> str:
    if path == STANDARD_STREAM:
        return chosen or registry.DEFAULT
    name = chosen or registry.name_for(path)
    if name is None:
        if os.path.isdir(path) or not os.path.exists(path):
            read(path)  # Its failure is the better explanation.
        raise UsageError(
            f"cannot tell the language of {path} from its ending;"
            f" name it, as in --lang {registry.DEFAULT}"
        )
    return name


def display_name(path: str) -> str:
    return "stdin" if path == STANDARD_STREAM else path


def read(path: str) -> bytes:
    is_stream = path == STANDARD_STREAM
    try:
        with open(0 if is_stream else path, "rb", closefd=not is_stream) as file:
            return file.read()
    except OSError as error:
        raise cannot("read", display_name(path), error) from None


def read_source(path: str, language: str) -> Source:
    return registry.load(language).read(display_name(path), read(path))


def show(text: str | bytes) -> None:
    """Writes UTF-8 to standard output, leaving nothing to fail when Python exits."""
    data = text.encode("utf-8", "backslashreplace") if isinstance(text, str) else text
    try:
        with open(1, "wb", closefd=False) as stream:
            stream.write(data)
    except OSError as error:
        raise cannot("write to", "standard output", error) from None


def say(line: str) -> None:
    from intopy.emit.literals import visible

    print(f"intopy: {visible(line)}", file=sys.stderr)


def report_error(error: Exception) -> None:
    """Prints any error. Only a bug in intopy gets a traceback."""
    if isinstance(error, Failure | OSError):
        say(str(error))
        return
    from intopy.host.terminal import report
    from intopy.syntax.diagnostics import SourceError

    if isinstance(error, SourceError):
        report(error)
    elif isinstance(error, MemoryError):
        say("not enough memory")
    else:
        import traceback

        traceback.print_exception(error)
        say("this is a bug in intopy; please report it with the source that caused it")


def with_traceback_note(error: Exception, path: str) -> Exception:
    """Puts the traceback in a note, which survives the trip from a worker process."""
    import traceback

    frames = "".join(traceback.format_tb(error.__traceback__, limit=-20))
    error.add_note(f"While working on {path}:\n{frames}".rstrip())
    return error.with_traceback(None)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")
