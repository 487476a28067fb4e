"""A parser as a program: it parses the files named, and prints the results."""

import os
import sys
from collections.abc import Callable
from tokenize import TokenInfo
from typing import Final, Protocol

_WINDOW: Final = 60
_PACKAGE: Final = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep


class _Parse(Protocol):
    def __call__(self, text: str, *, filename: str) -> object: ...


def main(parse: _Parse) -> None:
    """With no argument, or `-`, reads standard input. Exits with a status."""
    from intopy.runtime.main_program import run_main, use_utf_8

    use_utf_8(sys.stdout, sys.stderr)

    def parse_all() -> int:
        return max(_parse_file(parse, path) for path in sys.argv[1:] or ["-"])

    sys.exit(run_main(parse_all))


def _parse_file(parse: _Parse, path: str) -> int:
    name = "<stdin>" if path == "-" else path
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            text = file.read().decode("utf-8-sig")
    except OSError as error:
        return _report(f"cannot read {name}: {error.strerror}")
    except UnicodeDecodeError as error:
        return _report(f"cannot read {name}: byte {error.start} is not UTF-8")
    results: list[object] = []
    if status := guarded(lambda: results.append(parse(text, filename=name))):
        return status
    try:
        shown = str(_without_tokens(results[0]))
    except (RecursionError, ValueError) as error:
        return _report(f"cannot print the result: {error}")
    print(shown.encode("utf-8", "backslashreplace").decode())
    return 0


def guarded(step: Callable[[], object]) -> int:
    """Runs a grammar's code, and reports its failure without intopy's own frames."""
    try:
        step()
    except SyntaxError as error:
        sys.stdout.flush()
        print(_render(error), file=sys.stderr)
    except Exception as error:
        from traceback import TracebackException

        sys.stdout.flush()
        report = TracebackException.from_exception(error)
        frames = [
            each for each in report.stack if not each.filename.startswith(_PACKAGE)
        ]
        for frame in frames:
            if not frame.filename.endswith(".py"):
                # Code compiled from a grammar holds site numbers in place of columns.
                frame.colno = frame.end_colno = None
        report.stack[:] = frames
        sys.stderr.writelines(report.format())
    else:
        return 0
    return 1


def _report(message: str) -> int:
    from intopy.runtime.main_program import report

    report(os.fsencode(message))
    return 1


def _without_tokens(value: object) -> object:
    """A rule with no action gives tokens, which read best as their texts."""
    if isinstance(value, TokenInfo):
        return value.string
    if type(value) is list:
        return [_without_tokens(item) for item in value]
    return value


def _render(error: SyntaxError) -> str:
    column = error.offset or 1
    heading = f"{error.filename}:{error.lineno}:{column}: error: {error.msg}"
    line = (error.text or "").partition("\n")[0].rstrip()
    if not line:
        return heading
    end = error.end_offset if error.end_lineno == error.lineno else None
    width = min(max((end or column) - column, 1), _WINDOW)
    start = max(column - 1 - _WINDOW, 0)
    shown = "".join(
        each if each.isprintable() else " " for each in line[start : column + _WINDOW]
    )
    marks = " " * (column - 1 - start) + "^" * width
    gutter = f" {error.lineno} |"
    return f"{heading}\n{gutter} {shown}\n{'|':>{len(gutter)}} {marks}"
