"""Keeps the attempts of optimised code free of effects, so that they can be redone.

An attempt is a `try` whose handler names `REFUSED`. A metamethod that Python's own
attribute reads or comparisons would run inside one is refused instead, and the handler
runs it in its turn. Stored files depend on that.
"""

from __future__ import annotations

from sys import _getframe, exception
from types import CodeType
from typing import Final, NoReturn
from weakref import finalize


class Refusal(Exception):
    """Never leaves the attempt whose operation raised it."""


class Unsure:
    """Stands for a value that only Lua code could give."""

    __slots__ = ()


UNSURE: Final = Unsure()
REFUSED: Final = (TypeError, AttributeError, ArithmeticError, Refusal)
# The offsets of each function's attempts. By identity, since hashing code is slow.
_attempts: Final[dict[int, frozenset[int]]] = {}


def refuse() -> NoReturn:
    raise Refusal


def ensure_refusal() -> None:
    """For an attempt that ends in a call: a fault inside that is not to be redone."""
    error = exception()
    assert error is not None and error.__traceback__ is not None
    if error.__traceback__.tb_next is not None and type(error) is not Refusal:
        raise


def refuse_in_attempt() -> None:
    """For a special method that is about to run Lua code."""
    frame = _getframe(2)
    offsets = _attempts.get(id(frame.f_code))
    if offsets is None:
        offsets = _find_attempts(frame.f_code, frame.f_globals)
    if frame.f_lasti in offsets:
        raise Refusal


def _find_attempts(code: CodeType, names: dict[str, object]) -> frozenset[int]:
    offsets: set[int] = set()
    if any(names.get(name) is REFUSED for name in code.co_names):
        from dis import Bytecode

        bytecode = Bytecode(code)
        handlers, start = set(), None
        for instruction in bytecode:
            if instruction.opname == "PUSH_EXC_INFO":
                start = instruction.offset
            elif start is not None and instruction.opname != "EXTENDED_ARG":
                if names.get(instruction.argval) is REFUSED:
                    handlers.add(start)
                start = None
        for entry in bytecode.exception_entries:  # type: ignore[attr-defined]
            if entry.target in handlers:
                offsets.update(range(entry.start, entry.end, 2))
    found = _attempts[id(code)] = frozenset(offsets)
    finalize(code, _attempts.pop, id(code), None).atexit = False
    return found
