"""Calling a function in a process of its own.

mypyc and setuptools print, exit, and read the current folder, and may crash.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypeVar

from intopy.host import cache
from intopy.runtime.dependencies import PATH_VARIABLE

Job = TypeVar("Job")
Result = TypeVar("Result")


class WorkerFailed(Exception):
    """Its message is all that the process printed."""


def results_of(
    function: Callable[[Job], Iterator[Result]], job: Job, folder: Path
) -> Iterator[Result]:
    """What the function yields, as it does so. It runs in `folder`."""
    with TemporaryFile() as printed:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as it; it.serve()"],
            cwd=folder,
            # mypyc's output depends on the order of sets, and is cached by content.
            env=portable_environment() | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=printed,
            process_group=None if sys.platform == "win32" else 0,
        )
        assert worker.stdin is not None and worker.stdout is not None
        with worker:
            try:
                with suppress(BrokenPipeError), worker.stdin:
                    pickle.dump((function, job), worker.stdin)
                with suppress(EOFError):
                    while True:
                        yield pickle.load(worker.stdout)
            except BaseException:
                _stop(worker)
                raise
        if worker.returncode:
            printed.seek(0)
            text = printed.read().decode(errors="replace")
            raise WorkerFailed(text or f"it ended with status {worker.returncode}")


def portable_environment() -> dict[str, str]:
    """This process's, for one that runs in another folder."""
    found = dict(os.environ)
    for name in ("PYTHONPATH", cache.VARIABLE, PATH_VARIABLE):
        if found.get(name, "") not in ("", "off"):
            paths = found[name].split(os.pathsep)
            found[name] = os.pathsep.join(map(os.path.abspath, paths))
    return found


def _stop(worker: subprocess.Popen[bytes]) -> None:
    """Stops the compilers that it started, too."""
    if sys.platform == "win32":
        worker.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGTERM)


def serve() -> None:
    with open(os.dup(1), "wb") as results:
        os.dup2(2, 1)
        function, job = pickle.load(sys.stdin.buffer)
        for result in function(job):
            pickle.dump(result, results)
            results.flush()
    # Freeing mypy's trees one node at a time would take a while.
    os._exit(0)
