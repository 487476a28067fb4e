"""Counting what a script spends. Code compiled with limits imports this."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from time import monotonic
from typing import Final, NoReturn, TypeVar, TypeVarTuple

from intopy.runtime.lua.exiting import Stop
from intopy.runtime.lua.operators import concat
from intopy.runtime.lua.state import current_state
from intopy.runtime.lua.values import Value

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

BYTES_PER_STEP: Final = 64
DEFAULT_SIZE: Final = 1 << 26
# The clock is read once in this many steps.
_BATCH: Final = 32


class Meter:
    """Surrounds each call from Python. The outermost has the whole allowance."""

    __slots__ = (
        "fuel",
        "max_steps",
        "max_seconds",
        "max_size",
        "_reserve",
        "_deadline",
        "_is_running",
        "_stop",
    )

    def __init__(
        self, max_steps: int | None, max_seconds: float | None, max_size: int | None
    ) -> None:
        self.max_steps = max_steps
        self.max_seconds = max_seconds
        self.max_size = DEFAULT_SIZE if max_size is None else max_size
        self._is_running = False
        # Compiled code takes one for each step, and calls `refuel` below 0.
        self.fuel = 0
        self._reserve: float = 0
        self._deadline = inf
        self._stop: tuple[str, str] | None = None

    def run(
        self, action: Callable[[*Arguments], Result], arguments: tuple[*Arguments]
    ) -> Result:
        was_running = self._is_running
        if not was_running:
            steps = self.max_steps or inf
            self.fuel = _BATCH if steps > _BATCH else int(steps)
            self._reserve = steps - self.fuel
            if self.max_seconds:
                self._deadline = monotonic() + self.max_seconds
            self._stop = None
        try:
            self._is_running = True
            result = action(*arguments)
        finally:
            self._is_running = was_running
        if self._stop is not None:
            raise Stop(*self._stop)
        return result

    def abandon(self) -> None:
        """The call under way will never end, so the next is the outermost."""
        self._is_running = False

    def check(self) -> None:
        """A stop lasts, even if a callback or a finalizer has swallowed it."""
        if self._stop is not None:
            raise Stop(*self._stop)

    def refuel(self) -> None:
        self.check()
        self._reserve += self.fuel
        if self._reserve < 0:
            self.stop("steps", f"more than {self.max_steps} steps")
        if monotonic() > self._deadline:
            self.stop("time", f"more than {self.max_seconds} seconds")
        self.fuel = int(min(_BATCH, self._reserve))
        self._reserve -= self.fuel

    def charge(self, steps: int = 1) -> None:
        self.fuel -= steps
        if self.fuel < 0:
            self.refuel()

    def scan(self, text: str) -> None:
        """Comes before a pass over a string."""
        self.charge(len(text) // BYTES_PER_STEP)

    def allocate(self, size: int) -> None:
        """Comes before the making of a string."""
        if size > self.max_size:
            self.stop("size", f"a string of more than {self.max_size} bytes")
        self.charge(size // BYTES_PER_STEP)

    def stop(self, limit: str, need: str) -> NoReturn:
        self.fuel = -1
        self._stop = limit, f"the script was stopped: it needs {need}"
        raise Stop(*self._stop)


def current_meter() -> Meter:
    meter = current_state().meter
    assert meter is not None
    return meter


def size_of(values: tuple[Value, ...] | list[Value]) -> int:
    """About how long these are as text."""
    size = 0
    for value in values:
        size += len(value) if type(value) is str else 1
    return size


def metered_concat(*operands: Value) -> Value:
    meter, size = current_meter(), size_of(operands)
    if size >= BYTES_PER_STEP or size > meter.max_size:
        meter.allocate(size)
    joined = concat(*operands)
    # Numbers and metamethods may have added more.
    if type(joined) is str and len(joined) > meter.max_size:
        meter.allocate(len(joined))
    return joined
