"""Running a main program of any language: a deep stack, and a tidy end."""

from __future__ import annotations

import _thread
import atexit
import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Final, TypeVar

Result = TypeVar("Result")

PROGRAM_NAME: Final = "intopy"

RECURSION_LIMIT: Final = 480_000
# On Python 3.11 a frame may use some 400 bytes of it. Only what is used takes memory.
STACK_BYTES: Final = 512 << 20
_HUGE_FRAME_WORDS: Final = 1 << 22
# Reference counts free most garbage, so looking for cycles often is wasted work.
_COLLECTION_THRESHOLDS: Final = (50_000, 10, 10)
_FEW_OBJECTS: Final = 200
_INTERRUPTED: Final = 130
_SIGNAL_SECONDS: Final = 0.1

_deep_thread: int | None = None


def report(message: bytes) -> None:
    """Writes `intopy: message` to standard error, after all earlier output."""
    with suppress(OSError):
        _flush_output()
    if sys.stderr is not None:
        with suppress(OSError):
            sys.stderr.flush()
            sys.stderr.buffer.write(b"%s: %s\n" % (PROGRAM_NAME.encode(), message))
            sys.stderr.buffer.flush()


def _flush_output() -> None:
    if sys.stdout is not None:
        sys.stdout.flush()


def run_main(program: Callable[[], int]) -> int:
    """Runs a program on a deep stack, and gives its exit status.

    An `OSError` from it is a failure to write its output, unless it names a file. Any
    other exception reaches the caller. Ctrl-C ends the process, since nothing can stop
    a thread.
    """
    if _deep_thread == _thread.get_ident():
        return program()
    atexit.register(gc.freeze)  # Spares Python's last search of the whole heap.
    try:
        status = _on_deep_stack(program)
        _flush_output()
    except OSError as error:
        action = "write the output"
        if error.filename is not None:
            action = f"use {os.path.normpath(str(error.filename))}"
        report(os.fsencode(f"cannot {action}: {error.strerror or error}"))
        _discard_output()
        return 1
    except KeyboardInterrupt:
        try:
            report(b"interrupted")
        finally:
            os._exit(_INTERRUPTED)
    return status


def _discard_output() -> None:
    """Python would try the same write again at exit, and complain of it."""
    null = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, sys.stdout.fileno())
    os.close(null)


def with_room_for_frames(
    program: Callable[[], Result], words: int = _HUGE_FRAME_WORDS
) -> Result:
    """CPython keeps frames in blocks of 16 KiB, and a call that crosses into a new one
    pays to map it and unmap it. One huge frame gets a block of twice its size instead,
    and all later frames share the other half.
    """

    def call() -> Result:
        return program()

    call.__code__ = call.__code__.replace(co_stacksize=words)
    return call()


def wait_for(lock: _thread.LockType) -> None:
    """A signal that comes just before a wait, or to another thread, doesn't end it."""
    while not lock.acquire(timeout=_SIGNAL_SECONDS):
        pass


def _pace_collector_until(lock: _thread.LockType) -> None:
    """Waits as `wait_for` does. Python counts objects, not bytes, so a few cycles may
    hold much memory: those that have waited a while are looked for soon."""
    searches = gc.get_stats()[0]["collections"]
    while not lock.acquire(timeout=_SIGNAL_SECONDS):
        before, searches = searches, gc.get_stats()[0]["collections"]
        is_due = searches == before and gc.get_count()[0] > _FEW_OBJECTS
        gc.set_threshold(_FEW_OBJECTS if is_due else _COLLECTION_THRESHOLDS[0])


def _on_deep_stack(program: Callable[[], Result]) -> Result:
    outcome: list[Result] = []
    failures: list[BaseException] = []
    running = _thread.allocate_lock()
    # Coverage leaves its hook for new threads with `threading`. A debugger leaves none.
    threading = sys.modules.get("threading")
    tracer = (threading and threading.gettrace()) or sys.gettrace()

    def run() -> None:
        global _deep_thread
        outer, _deep_thread = _deep_thread, _thread.get_ident()
        _thread.stack_size(stack_bytes)
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(RECURSION_LIMIT)
        gc.set_threshold(*_COLLECTION_THRESHOLDS)
        gc.freeze()  # What Python has loaded so far is not garbage.
        try:
            sys.settrace(tracer)
            outcome.append(with_room_for_frames(program))
        except BaseException as error:
            failures.append(error)
        finally:
            _deep_thread = outer
            sys.setrecursionlimit(limit)
            gc.unfreeze()
            running.release()

    running.acquire()
    thresholds = gc.get_threshold()
    stack_bytes = _thread.stack_size(STACK_BYTES)
    _thread.start_new_thread(run, ())
    _pace_collector_until(running)
    gc.set_threshold(*thresholds)
    if failures:
        raise failures[0]
    return outcome[0]
