"""Starting a generated module, and reporting how a main program failed."""

from __future__ import annotations

import sys
from collections.abc import Callable
from io import TextIOWrapper
from itertools import chain
from typing import Final

from intopy.runtime.generated import begin, check_interface, places
from intopy.runtime.main_program import report
from intopy.runtime.scheme.errors import SCHEME_ERRORS, condition_of
from intopy.runtime.scheme.values import ErrorObject

# Changes whenever files generated earlier would no longer run correctly.
INTERFACE: Final = 1


def start(*, interface: int, source: str) -> None:
    frame = sys._getframe(1)
    check_interface(frame, interface, INTERFACE, source)
    begin(frame, source, supervise)


def supervise(program: Callable[[], object]) -> int:
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        program()
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else 1
    except SCHEME_ERRORS as exception:
        report_error(exception)
        return 1
    return 0


def report_error(exception: BaseException) -> None:
    from intopy.runtime.scheme.printer import describe

    pieces = error_location(exception), describe(condition_of(exception))
    report(": ".join(filter(None, pieces)).encode("utf-8", "backslashreplace"))


def error_location(exception: BaseException) -> str:
    """`file:line`, if any generated code was running."""
    condition = condition_of(exception)
    origin = condition.traceback if type(condition) is ErrorObject else None
    for name, site in chain(places(origin), places(exception.__traceback__)):
        # A site in a library or an included file carries that file's name.
        return f"{(*site.names, name)[0]}:{site.line}"
    return ""
