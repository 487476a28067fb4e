"""Counting the steps, time and memory of a script that has limits.

All work is paid for before it is done, at the rates below. Compiled code pays for its
own statements, and `sandbox.metered_library` for the library's work.
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from time import monotonic
from typing import Final, NoReturn, Protocol, TypeVar

from intopy.runtime.limits import Limits
from intopy.runtime.lua.core.exceptions import Stop
from intopy.runtime.lua.core.values import Results, Value

Result = TypeVar("Result")

# A step pays for so many bytes of a string, made, compared or searched;
BYTES_PER_STEP: Final = 64
# or for so many values that the library handles one by one;
ITEMS_PER_STEP: Final = 8
# or for so many that a call passes on;
VALUES_PER_STEP: Final = 32
# or for so many bytes of tables, functions and coroutines.
OBJECT_BYTES_PER_STEP: Final = 1024
STEPS_OF_A_COLLECTION: Final = 10_000

# The most memory, in bytes, that each of these usually takes.
STRING_SIZE: Final = 64
ITEM_SIZE: Final = 40
ENTRY_SIZE: Final = 160
TABLE_SIZE: Final = 256

DEFAULT_SIZE: Final = 1 << 26
# Nothing interrupts the reading of a pattern, a format or a source.
LONGEST_PROGRAM: Final = 1 << 16
# Steps are handed out in batches of this many, and the clock is read between them.
_BATCH: Final = 32
# How many seconds of a call may go to measuring its memory, without being counted.
_GRACE: Final = 0.5


class MemoryBudget(Protocol):
    """What enforces `max_memory`: see `sandbox.memory_limit`."""

    most: float
    base: int

    def used(self) -> int: ...
    def change(self, meter: Meter, most: float, used: int) -> None: ...
    def is_overdrawn(self, room: float) -> bool: ...
    def renew(self, meter: Meter, size: float) -> None: ...


class Meter:
    """The budget of one call from Python, which the calls nested in it share."""

    __slots__ = (
        "fuel",
        "room",
        "max_steps",
        "max_seconds",
        "max_size",
        "longest_program",
        "memory",
        "optimises",
        "is_loading",
        "is_in_callback",
        "_reserve",
        "_deadline",
        "_last_moment",
        "_is_measure_overdue",
        "_is_running",
        "_stop",
    )

    def __init__(
        self, max_steps: int | None, max_seconds: float | None, max_size: int | None
    ) -> None:
        self.max_steps = max_steps
        self.max_seconds = max_seconds
        # A limit on memory alone needs neither of these.
        is_bounded = bool(max_steps or max_seconds or max_size)
        self.max_size = max_size or (DEFAULT_SIZE if is_bounded else inf)
        self.longest_program = LONGEST_PROGRAM if is_bounded else inf
        self.memory: MemoryBudget | None = None
        self.optimises = True
        # Whether the source being compiled came from a script's `load`, not the host.
        self.is_loading = False
        self.is_in_callback = False
        self._is_running = False
        # Steps left in this batch. Compiled code subtracts, and calls `refuel` below 0.
        self.fuel = 0
        # Bytes left until memory is measured. Compiled code calls `make_room` below 0.
        self.room = inf
        self._reserve: float = 0
        self._deadline = self._last_moment = inf
        self._is_measure_overdue = False
        self._stop: tuple[str, str] | None = None

    def limits(self) -> Limits:
        counts_memory = self.memory is not None
        is_cached = not self.is_loading or (self.optimises and not counts_memory)
        return Limits(counts_memory, self.optimises, is_cached)

    def run(self, action: Callable[[], Result]) -> Result:
        was_running = self._is_running
        if not was_running:
            steps = self.max_steps or inf
            self.fuel = _BATCH if steps > _BATCH else int(steps)
            self._reserve = steps - self.fuel
            if self.max_seconds:
                self._deadline = monotonic() + self.max_seconds
                self._last_moment = self._deadline + _GRACE
            self._stop = None
        try:
            self._is_running = True
            result = action()
        finally:
            self._is_running = was_running
        if self._stop is not None:
            raise Stop(*self._stop)
        return result

    def abandon(self) -> None:
        """The call under way will never end, so the next is the outermost."""
        self._is_running = False

    def check(self) -> None:
        """Raises again after a stop, which a callback may have swallowed."""
        if self._stop is not None:
            raise Stop(*self._stop)

    def check_clock(self) -> None:
        if self._is_running and monotonic() > self._deadline:
            self.stop("time", f"more than {self.max_seconds} seconds")

    def stop(self, limit: str, need: str) -> NoReturn:
        self.fuel = -1
        self._stop = limit, f"the script was stopped: it needs {need}"
        raise Stop(*self._stop)

    def refuel(self) -> None:
        if not self._is_running:
            return  # The host's own use of a table is free.
        self.check()
        self._reserve += self.fuel
        if self._reserve < 0:
            self.stop("steps", f"more than {self.max_steps} steps")
        self.check_clock()
        self.fuel = int(min(_BATCH, self._reserve))
        self._reserve -= self.fuel
        if self.memory is not None and self.memory.is_overdrawn(self.room):
            self.make_room(0)

    def make_room(self, size: float) -> None:
        """Measures memory. `size` has left `room`, but is not allocated yet."""
        assert self.memory is not None
        if not self._is_running:
            return
        # After a measurement has run out of time, the next has no deadline. Otherwise a
        # large runtime could never allocate again.
        was_overdue, self._is_measure_overdue = self._is_measure_overdue, True
        start, deadline = monotonic(), self._deadline
        self._deadline = inf if was_overdue else self._last_moment
        try:
            self.memory.renew(self, size)
        finally:
            spent = monotonic() - start
            self._last_moment += spent if was_overdue else 0
            self._deadline = min(deadline + spent, self._last_moment)
            self._is_measure_overdue = self._stop is not None and self.room <= 0

    def charge(self, steps: int = 1) -> None:
        self.fuel -= steps
        if self.fuel < 0:
            self.refuel()

    def reserve(self, size: float) -> None:
        """Call it before allocating. It may raise `MemoryError`, or run finalizers."""
        self.room -= size
        if self.room < 0:
            self.make_room(size)

    def owe(self, size: int) -> None:
        """Charges without checking, where nothing may be raised."""
        self.room -= size
        self.fuel -= size // OBJECT_BYTES_PER_STEP

    def build(self, size: int) -> None:
        """Call it before the making of objects."""
        self.charge(size // OBJECT_BYTES_PER_STEP)
        self.reserve(size)

    def scan(self, length: int) -> None:
        """Call it before a pass over a string."""
        self.charge(length // BYTES_PER_STEP)

    def parse(self, text: str) -> None:
        """Call it before a string is read as a number, which may copy it."""
        if len(text) >= BYTES_PER_STEP:
            self.scan(len(text))
            self.reserve(len(text))

    def check_size(self, length: int) -> None:
        """Stops the script if a string would be longer than `max_size`."""
        if length > self.max_size:
            self.stop("size", f"a string of more than {self.max_size} bytes")

    def allocate(self, length: int) -> None:
        """Call it before the making of a string."""
        if length >= BYTES_PER_STEP or length > self.max_size:
            self.check_size(length)
            self.scan(length)
        self.room -= length + STRING_SIZE
        if self.room < 0:
            self.make_room(length + STRING_SIZE)

    def handle(self, count: int, size: int = ITEM_SIZE) -> None:
        """Call it before the library's work on items, each of which may take a size."""
        self.charge(count // ITEMS_PER_STEP)
        self.reserve(count * size)

    def spread(self, values: Results) -> None:
        """Call it before values are passed on, which copies them several times."""
        if type(values) is tuple and len(values) >= VALUES_PER_STEP:
            self.charge(len(values) // VALUES_PER_STEP)
            self.reserve(len(values) * ITEM_SIZE)

    def equate(self, text: Value, other: Value) -> None:
        """Call it before `==`."""
        if type(text) is str and type(other) is str and text is not other:
            self.scan(len(text) if len(text) == len(other) else 0)

    def order(self, text: Value, other: Value) -> None:
        """Call it before `<`, `<=`, `>` or `>=`."""
        if type(text) is str and type(other) is str:
            self.scan(min(len(text), len(other)))

    def key(self, key: Value) -> Value:
        """Call it before a table is searched, which may hash and compare the key."""
        if type(key) is str:
            self.scan(len(key))
        return key
