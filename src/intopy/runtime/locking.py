"""The lock that lets only one thread at a time run a Lua state.

Unlike `threading.RLock` it shows its owner, so a deadlock can be detected. It is also
quicker: with the GIL, a test and a store on one line are atomic, so a free lock is
taken with no call.
"""

from __future__ import annotations

from _thread import LockType, RLock, allocate_lock, get_ident
from collections.abc import Callable
from typing import Final, TypeVar, TypeVarTuple

from intopy.runtime.cpython.threads import PLAIN_LINES_ARE_ATOMIC, awaited_importer
from intopy.runtime.deep_calls import awaited_threads

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

# A lock's owner is a thread, or 0 if anyone may take it, or this if only `acquire` may.
_RESERVED: Final = -1
NOBODY: Final = 0 if PLAIN_LINES_ARE_ATOMIC else _RESERVED
# How often a waiting thread looks for a deadlock.
_POLL_SECONDS: Final = 0.05
# The lock that each thread waits for.
_wanted: Final[dict[int, CallLock]] = {}


class CallLock:
    """Re-entrant, and first come, first served."""

    __slots__ = ("owner", "waiters", "_taking")

    def __init__(self) -> None:
        self.owner = NOBODY
        self.waiters: list[tuple[int, LockType]] = []
        self._taking = RLock()

    def hold(
        self, action: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        thread = get_ident()
        if self.owner == thread:
            return action(*arguments)
        lender: list[int] | None = None
        try:
            if not self.owner: self.owner = thread  # fmt: skip  # noqa: E701
            if self.owner != thread:
                self.acquire(thread, lender := [])
            return action(*arguments)
        finally:
            # `release` in line, since an interrupt may be raised at the start of any
            # call.
            if self.owner == thread:
                self.owner = lender[0] if lender else NOBODY
                if self.waiters:
                    self.wake()

    def acquire(self, thread: int, lender: list[int]) -> None:
        """Takes the lock, or borrows it from an owner that is waiting for this thread.

        That owner is appended to `lender`, since an interrupt could lose a return
        value.
        """
        if self.waiters or not self._take(thread):
            self._wait(thread, lender)

    def release(self, lender: list[int]) -> None:
        if self.owner == get_ident():
            self.owner = lender[0] if lender else NOBODY
            self.wake()

    def wake(self) -> None:
        """Reserves the lock for the first waiter, or a busy thread would starve it."""
        for _, gate in self.waiters[:1]:
            if not self.owner: self.owner = _RESERVED  # fmt: skip  # noqa: E701
            try:
                gate.release()
            except RuntimeError:  # It is already awake.
                break

    def reset_after_fork(self) -> bool:
        """Forgets the parent's other threads, and tells whether one held the lock."""
        _wanted.clear()
        self.waiters.clear()
        self._taking = RLock()
        if self.owner <= 0 or self.owner == get_ident():
            return False
        self.owner = NOBODY
        return True

    def _take(self, thread: int) -> bool:
        with self._taking:
            if self.owner <= 0: self.owner = thread  # fmt: skip  # noqa: E701
        return self.owner == thread

    def _wait(self, thread: int, lender: list[int]) -> None:
        gate = allocate_lock()
        gate.acquire()
        # A finalizer or a signal's handler may interrupt one wait with another.
        place, outer = (thread, gate), _wanted.get(thread)
        try:
            self.waiters.append(place)
            _wanted[thread] = self
            while not (self.waiters[0][0] == thread and self._take(thread)):
                chain = _waits_between(self, thread)
                # Running threads may change the chain as it is read, so it is read
                # twice.
                if chain and chain == _waits_between(self, thread):
                    if any(map(_wanted.get, chain)):
                        raise RuntimeError(
                            "deadlock: this Lua runtime is in use by a thread that"
                            " waits for a runtime that this thread is using"
                        )
                    lender.append(chain[0])
                    self.owner = thread
                    return
                gate.acquire(timeout=_POLL_SECONDS)
        finally:
            try:
                self.waiters.remove(place)
            finally:
                if outer is not None:
                    _wanted[thread] = outer
                else:
                    _wanted.pop(thread, None)


def _waits_between(lock: CallLock, thread: int) -> list[int]:
    """The chain of threads by which a lock's owner waits for `thread`, if it does."""
    chain: list[int] = []
    waiter: int | None = lock.owner
    while waiter != thread:
        if waiter is None or waiter in chain:
            return []
        chain.append(waiter)
        if (wanted := _wanted.get(waiter)) is not None:
            waiter = wanted.owner
        else:
            waiter = awaited_threads.get(waiter) or awaited_importer(waiter)
    return chain
