"""Tail calls in constant stack, with no marker for any caller to test."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, cycle
from types import CodeType, FrameType, FunctionType
from typing import Final, TypeVar

from intopy.runtime.cpython.bytecode import returns_next
from intopy.runtime.cpython.code_objects import CodeSet, add_code

Relay = TypeVar("Relay", bound=Callable[..., object])

_relays: Final[CodeSet] = {}


def forwards_tail_calls(function: Relay) -> Relay:
    """Lets a bounce cross this code wherever it returns a call's result at once."""
    add_code(_relays, function.__code__)
    return function


# Most tail calls are plain calls. Now and then one looks at the stack instead: if only
# tail calls separate it from a trampoline it bounces back there, and otherwise it
# becomes one. The gaps vary, and their sum is prime, so no loop keeps dodging them.
_GAPS: Final = (1, *(step * 37 % 64 for step in range(1, 64)))
_runs: Final[list[list[type | None]]] = [[None] for _ in _GAPS]


def new_schedule() -> Iterator[type | None]:
    """Each turn gives the type that may be called directly, or None for a check."""
    return chain.from_iterable(cycle(_runs))


# For Scheme, which has no states. Each Lua state has turns of its own.
direct_tail_callees: Final = new_schedule()


def space_the_checks(depth: int) -> None:
    """Checks cost less when they are rare, if every thread has that many frames."""
    # The extra turns keep the sum prime.
    scale, extra = (16, 5) if depth > 100_000 else (1, 0)
    for run, gap in zip(_runs, _GAPS, strict=True):
        run[1:] = [FunctionType] * (gap * scale)
    _runs[0] += [FunctionType] * extra


space_the_checks(0)


def leads_to_trampoline(
    frame: FrameType | None, key: str, trampoline: CodeType
) -> bool:
    """`key` is in the globals of the language's generated code, and of nothing else."""
    while frame is not None:
        code = frame.f_code
        if code is trampoline:
            return True
        if key not in frame.f_globals and id(code) not in _relays:
            return False
        if not returns_next(code, frame.f_lasti):
            return False
        frame = frame.f_back
    return False
