"""Typing rules for `io.open`, and for the methods of the file that it gives."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.files import A_FILE, FILES, MODES
from intopy.languages.lua.inferred.types import (
    A_STRING,
    AN_INTEGER,
    DYNAMIC,
    Values,
    values_of,
)
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.porting.inference.library.text.strings import takes
from intopy.languages.lua.types.lattice import INTEGER, STRING, USERDATA


def _open(call: Call) -> Values | None:
    if FILES in call.walker.demoted or not takes(call, STRING, STRING, optional=1):
        return None
    if any(each.constant not in MODES for each in call.nodes[1:]):
        return None
    return values_of(A_FILE.optional(), A_STRING.optional(), AN_INTEGER.optional())


def _read(call: Call) -> Values | None:
    match [each.constant for each in call.nodes[1:]]:
        case ["a" | "*a" | "*all" | "all"]:
            return values_of(A_STRING)
        case [] | ["l" | "*l" | "*line" | "line"]:
            return values_of(A_STRING.optional())
    return None


def _write(call: Call) -> Values | None:
    """It shows a float otherwise than `tostring` does."""
    is_typed = takes(call, USERDATA, *[STRING | INTEGER] * (len(call.nodes) - 1))
    return _as_statement(call) if is_typed else None


def _as_statement(call: Call) -> Values | None:
    return values_of() if call.node in call.walker.statement_calls else None


def _close(call: Call) -> Values | None:
    return _as_statement(call) if len(call.nodes) == 1 else None


def _lines(call: Call) -> Values | None:
    """The iterator itself has no typed form, so only a `for` may take it."""
    is_typed = len(call.nodes) == 1 and call.node in call.walker.iterated
    return values_of(DYNAMIC) if is_typed else None


RULES: Final[dict[str, Rule]] = {
    "io.open": _open,
    "file.close": _close,
    "file.lines": _lines,
    "file.read": _read,
    "file.write": _write,
    # For `io.stdout:write(...)`, whose arguments have been checked.
    "file.stdout": _as_statement,
    "file.stderr": _as_statement,
}
LOOP_RULES: Final[dict[str, Rule]] = {"file.lines": lambda _: values_of(A_STRING)}
