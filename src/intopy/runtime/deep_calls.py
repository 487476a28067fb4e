"""Calls that a Python host makes on a deep stack."""

from __future__ import annotations

import _thread
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from typing import Final, TypeVar, TypeVarTuple

from intopy.runtime.main_program import RECURSION_LIMIT, STACK_BYTES, wait_for
from intopy.runtime.tail_calls import space_the_checks

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_changing: Final = _thread.allocate_lock()
# The host's recursion limit, once for each deep call that is under way.
_host_limits: Final[list[int]] = []
_deep_threads: Final[set[int]] = set()
_callers: Final = _thread._local()
# For each caller that is waiting, the deep thread that works for it.
awaited_threads: Final[dict[int, int]] = {}


class _Partner:
    """The deep thread of one caller. It stays, since coroutines are bound to it."""

    def __init__(self) -> None:
        from queue import SimpleQueue

        self.process = os.getpid()
        self.jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        with _changing:
            usual = _thread.stack_size(STACK_BYTES)
            try:
                self.thread = _thread.start_new_thread(_serve, (self.jobs.get,))
            finally:
                _thread.stack_size(usual)

    def __del__(self) -> None:
        self.jobs.put(None)

    def interrupt(self) -> None:
        from ctypes import c_ulong, py_object, pythonapi

        thread = c_ulong(self.thread)
        pythonapi.PyThreadState_SetAsyncExc(thread, py_object(KeyboardInterrupt))


def _serve(next_job: Callable[[], Callable[[], None] | None]) -> None:
    _deep_threads.add(_thread.get_ident())
    while job := next_job():
        job()
        del job
    _deep_threads.remove(_thread.get_ident())


@contextmanager
def _raised_limit() -> Iterator[None]:
    """Lowering the limit under a thread that is deep would abort the process."""
    with _changing:
        _host_limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(RECURSION_LIMIT, _host_limits[0]))
    try:
        yield
    finally:
        with _changing:
            sys.setrecursionlimit(_host_limits.pop())
            space_the_checks()


def with_full_depth(
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    """Calls a function on a thread with a deep stack, and waits for it.

    Until it returns, the whole interpreter's recursion limit is raised.
    """
    if _thread.get_ident() in _deep_threads:
        return function(*arguments)
    partner: _Partner | None = getattr(_callers, "partner", None)
    if partner is None or partner.process != os.getpid():
        partner = _callers.partner = _Partner()
    context, running = copy_context(), _thread.allocate_lock()
    outcome: list[Result] = []
    failures: list[BaseException] = []

    def job() -> None:
        try:
            with _raised_limit():
                outcome.append(context.run(function, *arguments))
        except BaseException as error:
            failures.append(error)
        finally:
            running.release()

    running.acquire()
    caller = _thread.get_ident()
    awaited_threads[caller] = partner.thread
    partner.jobs.put(job)
    try:
        wait_for(running)
    except BaseException:
        # A signal's handler has raised, and only this thread hears of it.
        if not (outcome or failures):
            del _callers.partner
            partner.interrupt()
            running.acquire()
        raise
    finally:
        awaited_threads.pop(caller, None)
    if failures:
        raise failures.pop()
    return outcome[0]
