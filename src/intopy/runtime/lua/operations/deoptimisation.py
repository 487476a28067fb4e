"""Keeps the speculative code of `-O` free of effects, so that it can be done again.

Optimised code tries an expression with Python's own operations, in a `try` that catches
`SPECULATION_ERRORS`. Its handler, the fallback, starts again with the exact helpers. So
a metamethod that Python would run in the middle must not run there: the special method
raises `Deoptimise` instead, and the fallback runs the metamethod in order.

The compiler declares which operations are speculative, in their sites.
"""

from __future__ import annotations

from sys import _getframe, exception
from types import CodeType, FrameType
from typing import Final, NoReturn

from intopy.runtime.cpython.weak_containers import ByIdentity
from intopy.runtime.lua.core.stack import CHUNK_KEY, ChunkInfo


class Deoptimise(Exception):
    """Never leaves the speculation whose operation raised it."""


class Poison:
    """Stands for a value that only Lua code could give, or one about to be deleted."""

    __slots__ = ()


POISON: Final = Poison()
SPECULATION_ERRORS: Final = (
    TypeError,
    AttributeError,
    ArithmeticError,
    IndexError,
    Deoptimise,
)
# Whether the instruction at each offset that has been met is speculative.
_speculative: Final[ByIdentity[CodeType, dict[int, bool]]] = ByIdentity()
_speculative_by_id: Final = _speculative.by_id


def deoptimise() -> NoReturn:
    raise Deoptimise


def begin_fallback() -> None:
    """Starts a handler. It passes on an error from inside a call, which had effects."""
    error = exception()
    assert error is not None and error.__traceback__ is not None
    if error.__traceback__.tb_next is not None and type(error) is not Deoptimise:
        raise
    # Lua code runs in the handler. Each `raise` there would walk the chain of contexts,
    # and the traceback's frames would keep their tables alive.
    error.__context__ = error.__traceback__ = None


def drop_earlier_failures() -> None:
    """Cuts the chain of exceptions, for a handler that has no `begin_fallback`."""
    error = exception()
    if error is not None and error.__context__ is not None:
        entry = error.__traceback__
        if entry and entry.tb_next is None and CHUNK_KEY in entry.tb_frame.f_globals:
            error.__context__ = None


def hide_failed_speculation(error: BaseException) -> None:
    """Removes failed speculations from the context of a host's exception."""
    while (context := error.__context__) is not None:
        is_handled = (
            isinstance(context, SPECULATION_ERRORS) and context.__traceback__ is None
        )
        if is_handled or type(context) is Deoptimise:
            error.__context__ = None
        else:
            error = context


def deoptimise_if_speculating() -> None:
    """A special method calls this before it runs Lua code."""
    frame = _getframe(2)
    try:
        is_speculative = _speculative_by_id[id(frame.f_code)][frame.f_lasti]
    except KeyError:
        is_speculative = _look_up(frame)
    if is_speculative:
        raise Deoptimise


def _look_up(frame: FrameType) -> bool:
    code, offset = frame.f_code, frame.f_lasti
    chunk: ChunkInfo | None = frame.f_globals.get(CHUNK_KEY)
    if (known := _speculative.get(code)) is None:
        known = _speculative[code] = {}
    known[offset] = (
        chunk is not None
        and chunk.may_speculate
        and chunk.sites.is_speculative(code, offset)
    )
    return known[offset]
