"""Keeps the attempts of optimised code free of effects, so that they can be redone.

An attempt is a `try` that catches `SPECULATION_ERRORS`. A metamethod that Python's own
attribute reads or comparisons would run inside one is refused instead, and the handler
runs it in its turn. Stored files depend on that.
"""

from __future__ import annotations

from functools import partial
from sys import _getframe, exception
from types import CodeType
from typing import Final, NoReturn
from weakref import ref

from intopy.runtime.cpython.weak_containers import ByIdentity
from intopy.runtime.lua.core.stack import CHUNK_KEY


class Deoptimise(Exception):
    """Never leaves the attempt whose operation raised it."""


class Poison:
    """Stands for a value that only Lua code could give, or one about to be deleted."""

    __slots__ = ()


POISON: Final = Poison()
SPECULATION_ERRORS: Final = (TypeError, AttributeError, ArithmeticError, Deoptimise)
# The offsets of each function's attempts. By identity, since hashing code is slow.
_attempts: Final[dict[int, frozenset[int]]] = {}
# Each removes its code's entry when that is freed.
_codes: Final[ByIdentity[CodeType, object]] = ByIdentity()


def deoptimise() -> NoReturn:
    raise Deoptimise


def begin_fallback() -> None:
    """Starts a handler. A fault inside something that was called is not redone."""
    error = exception()
    assert error is not None and error.__traceback__ is not None
    if error.__traceback__.tb_next is not None and type(error) is not Deoptimise:
        raise
    # Lua code runs in the handler. Each `raise` within would walk this chain,
    # and these frames would keep their tables alive.
    error.__context__ = error.__traceback__ = None


def drop_earlier_failures() -> None:
    """Comes before Lua code that a handler with no `begin_fallback` may be running."""
    error = exception()
    if error is not None and error.__context__ is not None:
        entry = error.__traceback__
        if entry and entry.tb_next is None and CHUNK_KEY in entry.tb_frame.f_globals:
            error.__context__ = None


def hide_failed_speculation(error: BaseException) -> None:
    """For a host's exception that was raised while an attempt was being redone."""
    while (context := error.__context__) is not None:
        is_spent = (
            isinstance(context, SPECULATION_ERRORS) and context.__traceback__ is None
        )
        if is_spent or type(context) is Deoptimise:
            error.__context__ = None
        else:
            error = context


def deoptimise_if_speculating() -> None:
    """For a special method that is about to run Lua code."""
    frame = _getframe(2)
    offsets = _attempts.get(id(frame.f_code))
    if offsets is None:
        offsets = _find_attempts(frame.f_code, frame.f_globals)
    if frame.f_lasti in offsets:
        raise Deoptimise


def _find_attempts(code: CodeType, names: dict[str, object]) -> frozenset[int]:
    found: frozenset[int] = frozenset()
    if any(names.get(name) is SPECULATION_ERRORS for name in code.co_names):
        from intopy.runtime.cpython.disassembly import repeatable_offsets

        # An attempt that may give up without an exception mentions `POISON`.
        found = repeatable_offsets(code, names, SPECULATION_ERRORS, POISON)
    _attempts[id(code)] = found
    _codes[code] = ref(code, partial(_attempts.pop, id(code)))
    return found
