"""Tail calls in constant stack, with no marker for any caller to test.

Most tail calls are plain calls. Now and then one checks the stack instead. If only tail
calls separate it from a trampoline, it returns a marker through them all, and the
trampoline makes the call. Otherwise it becomes a trampoline itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, cycle
from types import CodeType, FrameType, FunctionType
from typing import TYPE_CHECKING, Final, Protocol, TypeVar

from intopy.runtime.cpython.weak_containers import ByIdentity

if TYPE_CHECKING:
    from intopy.runtime.positions import SiteMap

Forwarder = TypeVar("Forwarder", bound=Callable[..., object])

_forwarders: Final[ByIdentity[CodeType, None]] = ByIdentity()
# For generated code, whether the call at each offset that has been met is returned.
_returned: Final[ByIdentity[CodeType, dict[int, bool]]] = ByIdentity()


class GeneratedModule(Protocol):
    def sites_of(self, code: CodeType) -> SiteMap: ...


def forwards_tail_calls(function: Forwarder) -> Forwarder:
    """Lets a marker pass through a function of the runtime.

    Whenever it calls generated code or another such function, it must return the result
    at once. To use a result, it must call through a function without this mark.
    """
    _forwarders[function.__code__] = None
    return function


# The numbers of plain calls between two checks of the stack. They vary, and the length
# of the whole schedule is prime, so that no loop keeps meeting a check at one call.
_GAPS: Final = (1, *(step * 37 % 64 for step in range(1, 64)))
_runs: Final[list[list[type | None]]] = [[None] for _ in _GAPS]


def new_schedule() -> Iterator[type | None]:
    """For each tail call, the type that may be called directly, or None for a check."""
    return chain.from_iterable(cycle(_runs))


# For Scheme, which has no states. Each Lua state has a schedule of its own.
direct_tail_callees: Final = new_schedule()


def set_check_interval(depth: int) -> None:
    """Makes checks rarer, and so cheaper, if every thread may go very deep."""
    # The extra calls keep the schedule's length prime.
    scale, extra = (16, 5) if depth > 100_000 else (1, 0)
    for run, gap in zip(_runs, _GAPS, strict=True):
        run[1:] = [FunctionType] * (gap * scale)
    _runs[0] += [FunctionType] * extra


set_check_interval(0)


def leads_to_trampoline(
    frame: FrameType | None, key: str, trampoline: CodeType
) -> bool:
    """`key` names the global in which generated code has its `GeneratedModule`."""
    forwarders, returned = _forwarders.by_id, _returned.by_id
    while frame is not None:
        code = frame.f_code
        if code is trampoline:
            return True
        if id(code) not in forwarders:
            calls = returned.get(id(code))
            if not (calls and calls.get(frame.f_lasti) or _is_returned(frame, key)):
                return False
        frame = frame.f_back
    return False


def _is_returned(frame: FrameType, key: str) -> bool:
    module: GeneratedModule | None = frame.f_globals.get(key)
    if module is None:
        return False
    code, offset = frame.f_code, frame.f_lasti
    if (calls := _returned.get(code)) is None:
        calls = _returned[code] = {}
    if offset not in calls:
        calls[offset] = module.sites_of(code).is_returned(code, offset)
    return calls[offset]
