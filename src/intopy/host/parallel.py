"""Independent jobs on all cores."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Final, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

# The most that `ProcessPoolExecutor` allows on Windows.
_MOST_PROCESSES: Final = 61


def core_count() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def in_parallel(
    work: Callable[[Job], Result], jobs: Sequence[Job], processes: int | None = None
) -> Iterator[Iterator[tuple[Job, Result]]]:
    """Gives each job with its result as it ends. No process outlives the block."""
    processes = min(processes or core_count(), len(jobs), _MOST_PROCESSES)
    if processes <= 1:
        yield ((job, work(job)) for job in jobs)
        return

    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import active_children

    others = set(active_children())
    with ProcessPoolExecutor(processes, initializer=_die_quietly) as pool:
        try:
            futures = {pool.submit(work, job): job for job in jobs}
            yield ((futures.pop(each), each.result()) for each in as_completed(futures))
        except BrokenExecutor:
            raise ChildProcessError("a worker process was killed") from None
        except BaseException:
            for worker in set(active_children()) - others:
                worker.terminate()
            raise


def _die_quietly() -> None:
    """Ctrl-C reaches every process, and only the parent should report it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
