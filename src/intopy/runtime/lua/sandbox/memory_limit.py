"""Enforcing `max_memory`.

Each allocation is charged at the most that it can take, and nothing is given back. When
the charges could have passed the limit, the memory really in use is measured. At least
a quarter of the limit is charged between two measurements, so their cost stays in
proportion to what a script allocates.
"""

from __future__ import annotations

import gc
from math import inf
from sys import getallocatedblocks
from typing import Final

from intopy.runtime.lua.collector.memory import bytes_in_use
from intopy.runtime.lua.collector.pacing import collect_for_room
from intopy.runtime.lua.core.state import State
from intopy.runtime.lua.sandbox.metering import (
    OBJECT_BYTES_PER_STEP,
    STEPS_OF_A_COLLECTION,
    Meter,
)

# These three are shares of the limit.
_LEAST_ROOM: Final = 1 / 4
# After a failure, what a script may allocate as it recovers, unless it is far over.
_ROOM_TO_RECOVER: Final = 1 / 16
_FAR_OVER: Final = 1.3
# Python's collection visits the host's objects too. For each of the process's, a script
# must allocate this many bytes before it sets off another.
_BYTES_PER_OBJECT: Final = 16


class MemoryLimit:
    __slots__ = ("most", "base", "_state", "_granted", "_uncollected")

    def __init__(self, state: State) -> None:
        """What the state holds now, which is its library, will not count."""
        self._state = state
        self.most = inf
        self.base = bytes_in_use(state)
        self._granted = 0.0
        # What has been charged since the last collection, and so may be garbage.
        self._uncollected = 0.0

    def change(self, meter: Meter, most: float, used: int) -> None:
        self.most = most
        self._grant(meter, max(most - used, 0))

    def used(self) -> int:
        return max(bytes_in_use(self._state) - self.base, 0)

    def is_overdrawn(self, room: float) -> bool:
        """Small charges may go unchecked up to here, so that a full runtime can run."""
        return room < -self.most * _ROOM_TO_RECOVER

    def renew(self, meter: Meter, size: float) -> None:
        """Finds room for an allocation, or raises `MemoryError`."""
        if size > self.most:
            meter.room += size
            raise MemoryError
        self._uncollected += self._granted - meter.room
        self._grant(meter, 0)
        is_due = self._uncollected >= _BYTES_PER_OBJECT * getallocatedblocks()
        used = self._measure(meter, collects=is_due)
        if used + size > self.most and not is_due:
            # Weak tables and finalizers may be holding garbage.
            used = self._measure(meter, collects=True)
        if used + size <= self.most:
            room = max(self.most - used - size, self.most * _LEAST_ROOM)
            return self._grant(meter, room)
        if used < self.most * _FAR_OVER:
            self._grant(meter, max(self.most - used, self.most * _ROOM_TO_RECOVER))
        # Nothing else pays for that measuring, and a script may fail again and again.
        meter.charge(STEPS_OF_A_COLLECTION + used // OBJECT_BYTES_PER_STEP)
        raise MemoryError

    def _measure(self, meter: Meter, collects: bool) -> int:
        self._state.own_caches.clear()
        if collects:
            self._uncollected = 0
            self._grant(meter, self.most * _LEAST_ROOM)  # For finalizers.
            try:
                collect_for_room()
            finally:
                self._grant(meter, 0)
        else:
            gc.collect(1)  # Most cycles die young.
        # A coroutine that can't be freed takes memory, though nothing reaches it.
        state = self._state
        return bytes_in_use(state, meter.check_clock, state.coroutines) - self.base

    def _grant(self, meter: Meter, room: float) -> None:
        meter.room = self._granted = float(room)
