"""Starting a Monkey program, and reporting the error that ends one."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Final

from intopy.runtime.generated import begin, check_interface, places, startup_error
from intopy.runtime.main_program import report, use_utf_8
from intopy.runtime.monkey.values import MonkeyError

# Changes whenever files generated earlier would no longer run correctly.
INTERFACE: Final = 1
FAILURES: Final = (MonkeyError, RecursionError, MemoryError)


def start(*, interface: int, source: str, importable: bool = True) -> None:
    frame = sys._getframe(1)
    check_interface(frame, interface, INTERFACE, source)
    if not importable and frame.f_globals.get("__name__") != "__main__":
        raise startup_error(
            frame,
            "this is a whole program, whose functions are right only for its own calls;"
            f" to import it, transpile {source} with --library",
        )
    begin(frame, source, supervise)
    if frame.f_globals.get("__name__") != "__main__":
        _check_calls(frame)


def imported() -> None:
    """Takes the place of `start` in a module that the import hook compiles."""
    _check_calls(sys._getframe(1))


def _check_calls(frame: FrameType) -> None:
    from intopy.runtime.monkey.interop import check_calls

    check_calls(frame.f_globals)


def supervise(program: Callable[[], object]) -> int:
    use_utf_8(sys.stdout)
    try:
        program()
    except FAILURES as error:
        report(describe(error).encode("utf-8", "surrogateescape"))
        return 1
    return 0


def reason(error: BaseException) -> str:
    if isinstance(error, RecursionError):
        return "stack overflow"
    return "not enough memory" if isinstance(error, MemoryError) else str(error)


def describe(error: BaseException) -> str:
    """`file:line:column: reason`. A site holds the column as its only name."""
    found = places(error.__traceback__)
    if isinstance(error, RecursionError):
        # The innermost frame may be any function; its caller is the recursive one.
        next(found, None)
    for name, site in found:
        return f"{':'.join([name, str(site.line), *site.names])}: {reason(error)}"
    return reason(error)
