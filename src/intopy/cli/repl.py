"""`intopy repl`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from io import BufferedReader, FileIO, TextIOWrapper
from typing import TYPE_CHECKING

from intopy.cli.common import add_language_option, add_search_option, report_error, say
from intopy.languages import registry
from intopy.runtime.main_program import run_main
from intopy.version import VERSION

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from intopy.host.interrupting import Interrupter

SUMMARY = "evaluate inputs as they are typed"
EXAMPLES = """\
examples:
  intopy repl
  intopy repl --show-python
  echo '2^10' | intopy repl

Enter runs an input that is complete, and Alt+Enter adds a line to it. Ctrl-C stops
the input that is running, and Ctrl-D ends the session."""


def configure(parser: ArgumentParser) -> None:
    add_language_option(parser, registry.DEFAULT)
    add_search_option(parser)
    parser.add_argument(
        "--show-python", action="store_true", help="print each input's translation"
    )


def execute(options: Namespace) -> int:
    from intopy.host.interrupting import Interrupter
    from intopy.host.sessions import open_session
    from intopy.host.terminal import is_terminal

    language = registry.with_lua(options.lang or registry.DEFAULT, options.lua)
    is_typed = sys.stdin is not None and is_terminal(sys.stdin)
    interrupter = Interrupter() if is_typed else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(line_buffering=True)

    def interact() -> int:
        with closing(open_session(language)) as session:
            try:
                if interrupter is None:
                    return _read_piped(session, options.show_python)
                return _read_typed(session, language, options.show_python, interrupter)
            except SystemExit as ending:
                return int(ending.code or 0)

    # One thread serves the whole session, as a coroutine can't move to another.
    return run_main(interact)


def _evaluate(
    session: registry.Session, data: bytes, show: Callable[[str], object] | None
) -> bool:
    from intopy.host.sessions import evaluate, python_of

    if not data.strip():
        return True
    try:
        if show is not None:
            show(python_of(session, data))
        return evaluate(session, data)
    except OSError:
        raise
    except Exception as error:
        sys.stdout.flush()
        report_error(error)
        return False
    finally:
        sys.stdout.flush()


def _read_typed(
    session: registry.Session,
    language: str,
    shows_python: bool,
    interrupter: Interrupter,
) -> int:
    from intopy.cli.editor import Editor

    editor = Editor(language, session.is_complete)
    title = language.replace(":", " ")
    editor.greet(f"intopy {VERSION} ({title}). Ctrl-D ends the session.")
    while True:
        try:
            data = editor.read()
            with interrupter.stoppable():
                _evaluate(session, data, editor.show_python if shows_python else None)
        except KeyboardInterrupt:
            sys.stdout.flush()
            editor.start_line()
            say("interrupted")
        except EOFError:
            return 0


def _read_piped(session: registry.Session, shows_python: bool) -> int:
    show = sys.stdout.write if shows_python else None
    failures = sum(not _evaluate(session, data, show) for data in _inputs(session))
    return 1 if failures else 0


class _LineAtATime(BufferedReader):
    """Never reads ahead, so that code that reads a line leaves the later inputs."""

    def read1(self, size: int = -1, /) -> bytes:
        return self.readline(size)


def _inputs(session: registry.Session) -> Iterator[bytes]:
    if sys.stdin is None:
        return
    stream = _LineAtATime(FileIO(sys.stdin.fileno(), closefd=False))
    sys.stdin = TextIOWrapper(stream, "utf-8", "surrogateescape")
    lines: list[bytes] = []
    line = stream.readline().removeprefix(b"\xef\xbb\xbf")
    while line:
        lines.append(line.removesuffix(b"\n").removesuffix(b"\r"))
        if session.is_complete(data := b"\n".join(lines)):
            lines.clear()
            yield data
        line = stream.readline()
    yield b"\n".join(lines)
