"""Running a main program of any language, on a large stack and with a clean exit."""

from __future__ import annotations

import _thread
import atexit
import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from io import TextIOWrapper
from typing import Final

from intopy.runtime.cpython.frame_blocks import with_room_for_frames
from intopy.runtime.cpython.wasm_stack import with_safe_depth
from intopy.runtime.deep_threads import has_finished, start_deep_thread
from intopy.runtime.tail_calls import set_check_interval

PROGRAM_NAME: Final = "intopy"

_WORDS_PER_FRAME: Final = 8
# Reference counts free most garbage, so looking for cycles often is wasted work.
_COLLECTION_THRESHOLDS: Final = (50_000, 10, 10)
_FEW_OBJECTS: Final = 200
_INTERRUPTED: Final = 130

_deep_thread: int | None = None


def report(message: bytes) -> None:
    """Writes `intopy: message` to standard error, after all earlier output."""
    with suppress(OSError):
        _flush_output()
    if sys.stderr is not None:
        with suppress(OSError):
            sys.stderr.flush()
            lines = b"%s: %s\n" % (PROGRAM_NAME.encode(), message)
            sys.stderr.buffer.write(lines.replace(b"\n", os.linesep.encode()))
            sys.stderr.buffer.flush()


def use_utf_8(*streams: object) -> None:
    """Makes streams UTF-8, whatever the locale or the code page of a Windows pipe."""
    for stream in streams:
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def exit_status(code: int) -> int:
    """The part of a code that the system keeps: a byte, or on Windows a C `int`."""
    return (code + 2**31) % 2**32 - 2**31 if sys.platform == "win32" else code & 0xFF


def _flush_output() -> None:
    if sys.stdout is not None:
        sys.stdout.flush()


def run_main(program: Callable[[], int]) -> int:
    """Runs a program on a deep stack if one can be had, and gives its exit status.

    An `OSError` from it is a failure to write its output, unless it names a file. Any
    other exception reaches the caller. Ctrl-C ends the process, since nothing can stop
    a thread that waits for input.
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
            # Each language writes out its open files there.
            atexit._run_exitfuncs()
        finally:
            os._exit(_INTERRUPTED)
    return status


def _discard_output() -> None:
    """Python would try the same write again at exit, and complain of it."""
    null = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, sys.stdout.fileno())
    os.close(null)


def _pace_collector_until(running: _thread.LockType) -> None:
    """Lowers the collector's threshold whenever it hasn't run for a while.

    Python counts objects, not bytes, so a few uncollected cycles may hold much memory.
    """
    searches = gc.get_stats()[0]["collections"]
    while not has_finished(running):
        before, searches = searches, gc.get_stats()[0]["collections"]
        is_due = searches == before and gc.get_count()[0] > _FEW_OBJECTS
        gc.set_threshold(_FEW_OBJECTS if is_due else _COLLECTION_THRESHOLDS[0])


def _on_deep_stack(program: Callable[[], int]) -> int:
    statuses: list[int] = []
    failures: list[BaseException] = []
    running = _thread.allocate_lock()
    # Coverage leaves its hook for new threads with `threading`. A debugger leaves none.
    threading = sys.modules.get("threading")
    tracer = (threading and threading.gettrace()) or sys.gettrace()

    def run(depth: int) -> None:
        global _deep_thread
        outer, _deep_thread = _deep_thread, _thread.get_ident()
        # A main program has the process to itself, so it may change what all share.
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(depth)
        set_check_interval(depth)
        gc.set_threshold(*_COLLECTION_THRESHOLDS)
        gc.freeze()  # What Python has loaded so far is not garbage.
        try:
            sys.settrace(tracer)
            statuses.append(with_room_for_frames(program, depth * _WORDS_PER_FRAME))
        except BaseException as error:
            failures.append(error)
        finally:
            _deep_thread = outer
            set_check_interval(0)
            sys.setrecursionlimit(limit)
            gc.unfreeze()
            running.release()

    running.acquire()
    thresholds = gc.get_threshold()
    if (thread := start_deep_thread(run)) is None:
        return with_safe_depth(program)
    try:
        _pace_collector_until(running)
    except KeyboardInterrupt:
        from intopy.runtime.cpython.interrupts import interrupt_thread

        # It must not write to its files while they are being flushed.
        interrupt_thread(thread)
        has_finished(running)
        raise
    gc.set_threshold(*thresholds)
    if failures:
        raise failures[0]
    return statuses[0]
