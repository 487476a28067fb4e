"""How much memory a state keeps alive."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from gc import get_referents
from itertools import islice
from sys import _getframe, getsizeof
from time import perf_counter
from types import CodeType, FrameType
from typing import Final

from intopy.runtime.lua.collector.reachability import reachable, roots, waiting_frame
from intopy.runtime.lua.core.state import State, current_state
from intopy.runtime.lua.core.threads import Thread
from intopy.runtime.lua.core.values import NO_ENTRIES, Table

# A coroutine's stack, before it has any frames.
STACK_SIZE: Final = 12 << 10
# What the allocator adds to an object, on average.
_PADDING: Final = 8
# `getsizeof` leaves out an instance's attributes, and the room that is kept for more.
_ATTRIBUTE_SIZE: Final = 12
# Python makes an object for a frame that is read, beside the frame itself.
_FRAME_COPY_SIZE: Final = 192
_BATCH: Final = 1024
# A gauge may take this share of the time, and save up so many seconds of it.
_SHARE_OF_TIME: Final = 0.03
_MOST_SAVED: Final = 0.05


def bytes_in_use(
    state: State,
    check: Callable[[], None] = lambda: None,
    more_roots: Iterable[object] = (),
    live_only: bool = False,
) -> int:
    """Takes time by the number of objects. `check` is called often, and may raise."""
    total = 0
    objects = reachable(state, [*roots(state, _getframe(1)), *more_roots], live_only)
    while batch := [*islice(objects, _BATCH)]:
        total += sum(map(getsizeof, batch)) + _PADDING * len(batch)
        for each in batch:
            if isinstance(each, Table):
                if getattr(each, "hash_", None) is NO_ENTRIES:
                    total += _ATTRIBUTE_SIZE * len(get_referents(each))
            elif type(each) is FrameType:
                total += _FRAME_COPY_SIZE
            elif type(each) is CodeType:
                total += len(each.co_code)
            elif isinstance(each, Thread) and waiting_frame(each):
                total += STACK_SIZE
        check()
    return total


class Gauge:
    """Measures the running state's memory. Asked too often, it repeats a reading."""

    def __init__(self) -> None:
        self._reading: int | None = None
        self._last_cost = 0.0
        # The seconds that it may spend, as of `_moment`.
        self._budget = _MOST_SAVED
        self._moment = perf_counter()

    def read(self) -> int:
        start = perf_counter()
        budget = self._budget_at(start)
        # However large the state, a reading before a job and one after it are both new.
        if self._reading is None or budget > -2 * self._last_cost:
            state = current_state()
            check = state.meter.check_clock if state.meter else lambda: None
            self._reading = bytes_in_use(state, check, live_only=True)
            self._moment = perf_counter()
            self._last_cost = self._moment - start
            self._budget = max(budget - self._last_cost, -3 * self._last_cost)
        return self._reading

    def sample(self) -> int:
        """For the collector's pace. It leaves the savings to the program."""
        if self._reading is None or self._budget_at(perf_counter()) == _MOST_SAVED:
            self.read()
        return self._reading or 0

    def _budget_at(self, moment: float) -> float:
        return min(self._budget + (moment - self._moment) * _SHARE_OF_TIME, _MOST_SAVED)

    def forget(self) -> None:
        """Makes the next reading a new one."""
        self._reading = None
