"""Typing rules for `io` and `os`."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.types import (
    A_FLOAT,
    A_LENGTH,
    A_NUMBER,
    A_STRING,
    DYNAMIC,
    NO_RETURN,
    Values,
    values_of,
)
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.porting.inference.library.text.strings import leave_exact
from intopy.languages.lua.types.lattice import INTEGER, NUMBER, STRING


def _write(call: Call) -> Values | None:
    is_typed = call.takes(*[STRING | NUMBER] * len(call.nodes))
    return (
        values_of() if is_typed and call.node in call.walker.statement_calls else None
    )


def _read(call: Call) -> Values | None:
    mode = call.nodes[0].constant if call.nodes else "l"
    if len(call.nodes) > 1 or mode is None:
        return None
    leave_exact(call)
    found = A_NUMBER if str(mode).lstrip("*").startswith("n") else A_STRING
    # A failure also gives a message and a code.
    return Values((found.optional(),), 1, DYNAMIC)


def _each_line(call: Call) -> Values | None:
    has_no_format = call.types is not None and len(call.types) < 2
    return values_of(A_STRING) if has_no_format else None


def _clock(call: Call) -> Values | None:
    return values_of(A_FLOAT) if call.takes() else None


def _time(call: Call) -> Values | None:
    return values_of(A_LENGTH) if call.takes() else None


def _exit(call: Call) -> Values | None:
    return NO_RETURN if call.takes(INTEGER, optional=1) else None


def _date(call: Call) -> Values | None:
    template = call.nodes[0].constant if call.nodes else "%c"
    if not isinstance(template, str) or template.removeprefix("!").startswith("*t"):
        return None
    leave_exact(call)
    return values_of(A_STRING)


RULES: Final[dict[str, Rule]] = {
    "io.read": _read,
    "io.write": _write,
    "os.clock": _clock,
    "os.date": _date,
    "os.exit": _exit,
    "os.time": _time,
}
LOOP_RULES: Final[dict[str, Rule]] = {"io.lines": _each_line}
