"""`with_full_depth`: runs a host's call on a worker thread that has a large stack."""

from __future__ import annotations

import _thread
import os
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Final, Generic, TypeVar, TypeVarTuple

from intopy.runtime.cpython.finalizers import when_freed
from intopy.runtime.cpython.recursion_limit import allow_depth, prepare_thread
from intopy.runtime.cpython.wasm_stack import with_safe_depth
from intopy.runtime.deep_threads import has_finished, start_deep_thread

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

# By the id of each waiting caller, its worker thread. Locks find deadlocks with this.
awaited_threads: Final[dict[int, int]] = {}


class _Worker:
    """One caller's worker thread. It is kept, since coroutines are bound to it."""

    def __init__(self) -> None:
        from queue import SimpleQueue

        self.process = os.getpid()
        self.jobs: SimpleQueue[Callable[[int], None] | None] = SimpleQueue()
        self.thread = start_deep_thread(partial(_serve, self.jobs.get))
        self._end = when_freed(partial(self.jobs.put, None))


class _ThisThread(_thread._local):
    is_deep = False
    worker: _Worker | None = None


_this_thread: Final = _ThisThread()


def _serve(next_job: Callable[[], Callable[[int], None] | None], depth: int) -> None:
    _this_thread.is_deep = True
    while job := next_job():
        job(depth)
        del job


class _Job(Generic[Result]):
    """One call on a worker. An interrupt lands in that call, or nowhere."""

    def __init__(self, action: Callable[[], Result]) -> None:
        self.action = action
        self.results: list[Result] = []
        self.failures: list[BaseException] = []
        self.running = _thread.allocate_lock()
        self.running.acquire()
        self._guard = _thread.allocate_lock()
        self._thread: int | None = None
        self._is_cancelled = False

    def run(self, depth: int) -> None:
        try:
            prepare_thread(depth)
            with allow_depth(depth):
                self._run_interruptibly()
        except BaseException as error:
            self.failures.append(error)
        finally:
            self.running.release()

    def _run_interruptibly(self) -> None:
        try:
            with self._guard:
                if self._is_cancelled:
                    return
                self._thread = _thread.get_ident()
            self.results.append(self.action())
        finally:
            # An interrupt that was sent before the lock is ours lands by its release.
            with self._guard:
                self._thread = None

    def cancel(self) -> bool:
        """Interrupts the call, and tells whether it was running and must be awaited."""
        from intopy.runtime.cpython.interrupts import interrupt_thread

        with self._guard:
            self._is_cancelled = True
            if self._thread is None:
                return False
            interrupt_thread(self._thread)
            return True

    def wait(self) -> None:
        while not has_finished(self.running):
            pass


def with_full_depth(
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    """Calls a function on a thread with a deep stack, and waits for it.

    Where no such thread can be had, it runs on the caller's.
    """
    if _this_thread.is_deep:
        return function(*arguments)
    worker = _this_thread.worker
    if worker is None or worker.process != os.getpid():
        worker = _this_thread.worker = _Worker()
    if worker.thread is None:
        return with_safe_depth(partial(function, *arguments))
    job = _Job(partial(copy_context().run, function, *arguments))
    caller = _thread.get_ident()
    try:
        awaited_threads[caller] = worker.thread
        worker.jobs.put(job.run)
        job.wait()
    except BaseException:
        # A signal handler has raised here, and the worker must be told. If a second
        # signal ends the wait below, the worker is still busy, so it is not reused.
        _this_thread.worker = None
        if job.cancel():
            job.wait()
        _this_thread.worker = worker
        raise
    finally:
        awaited_threads.pop(caller, None)
    if job.failures:
        raise job.failures.pop()
    return job.results[0]
