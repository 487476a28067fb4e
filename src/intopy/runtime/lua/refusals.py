"""Keeps the attempts of optimised code free of effects, so that they can be redone.

An attempt is a `try` whose handler names `REFUSED`. A metamethod that Python's own
attribute reads or comparisons would run inside one is refused instead, and the handler
runs it in its turn. Stored files depend on that.
"""

from __future__ import annotations

from itertools import pairwise
from sys import _getframe, exception
from types import CodeType
from typing import TYPE_CHECKING, Final, NoReturn
from weakref import finalize

from intopy.runtime.lua.stack import CHUNK_KEY

if TYPE_CHECKING:
    from dis import Instruction


class Refusal(Exception):
    """Never leaves the attempt whose operation raised it."""


class Unsure:
    """Stands for a value that only Lua code could give, or one about to be deleted."""

    __slots__ = ()


UNSURE: Final = Unsure()
REFUSED: Final = (TypeError, AttributeError, ArithmeticError, Refusal)
_HARMLESS: Final = (
    *("LOAD_CONST", "LOAD_DEREF", "LOAD_FAST", "LOAD_GLOBAL", "STORE_DEREF"),
    *("STORE_FAST", "JUMP", "POP_JUMP", "NOP", "RETURN", "TO_BOOL", "UNARY_NOT"),
    *("LOAD_SMALL_INT", "LOAD_COMMON_CONSTANT", "NOT_TAKEN"),
)
# The offsets of each function's attempts. By identity, since hashing code is slow.
_attempts: Final[dict[int, frozenset[int]]] = {}


def refuse() -> NoReturn:
    raise Refusal


def ensure_refusal() -> None:
    """Starts a handler. A fault inside something that was called is not redone."""
    error = exception()
    assert error is not None and error.__traceback__ is not None
    if error.__traceback__.tb_next is not None and type(error) is not Refusal:
        raise
    # Lua code runs in the handler. Each `raise` within would walk this chain,
    # and these frames would keep their tables alive.
    error.__context__ = error.__traceback__ = None


def drop_earlier_refusals() -> None:
    """Comes before Lua code that a handler with no `ensure_refusal` may be running."""
    error = exception()
    if error is not None and error.__context__ is not None:
        entry = error.__traceback__
        if entry and entry.tb_next is None and CHUNK_KEY in entry.tb_frame.f_globals:
            error.__context__ = None


def hide_refusal(error: BaseException) -> None:
    """For a host's exception that was raised while an attempt was being redone."""
    while (context := error.__context__) is not None:
        is_spent = isinstance(context, REFUSED) and context.__traceback__ is None
        if is_spent or type(context) is Refusal:
            error.__context__ = None
        else:
            error = context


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
        for steps in _attempts_in(code, names):
            offsets.update(step.offset for step in steps)
            # Nothing can fail after a last comparison, so it is never redone.
            # An attempt that may give up without an exception mentions `UNSURE`.
            failable = [
                step
                for step in steps
                if not step.opname.startswith(_HARMLESS)
                or (step.opname == "LOAD_GLOBAL" and names.get(step.argval) is UNSURE)
            ]
            if failable and failable[-1].opname == "COMPARE_OP":
                offsets.remove(failable[-1].offset)
    found = _attempts[id(code)] = frozenset(offsets)
    finalize(code, _attempts.pop, id(code), None).atexit = False
    return found


def _attempts_in(code: CodeType, names: dict[str, object]) -> list[list[Instruction]]:
    from dis import Bytecode

    bytecode = Bytecode(code)
    steps = {step.offset: step for step in bytecode if step.opname != "EXTENDED_ARG"}
    # By the offset of its handler, whose second step loads what it catches.
    attempts: dict[int, list[Instruction]] = {
        step.offset: []
        for step, following in pairwise(steps.values())
        if step.opname == "PUSH_EXC_INFO" and names.get(following.argval) is REFUSED
    }
    for entry in bytecode.exception_entries:  # type: ignore[attr-defined]
        if entry.target in attempts:
            covered = range(entry.start, entry.end, 2)
            attempts[entry.target] += filter(None, map(steps.get, covered))
    return list(attempts.values())
