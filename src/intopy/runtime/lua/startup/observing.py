"""Runs a script as `intopy run` does, and lists the files that it uses.

    python -m intopy.runtime.lua.startup.observing LOG plain|skewed VERSION FILE ARGS...

Each line of the log is a JSON pair: "read", "write", "load" or "command", and a path.
"""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable
from itertools import count
from typing import Final

from intopy.runtime.lua.collector.memory import Gauge
from intopy.runtime.lua.core.versions import VERSIONS
from intopy.runtime.lua.startup.program import run_program

_OPENERS: Final = {
    "intopy.runtime.lua.library.system.files": "read",
    "intopy.runtime.lua.loader.sources": "load",
}
# Changes every field of a date.
_DATE_SKEW: Final = 432 * 86400 + 5 * 3600 + 7 * 60 + 11


def main(log: str, mode: str, version: str, script: str, *arguments: str) -> int:
    descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    seen: set[tuple[str, str]] = set()

    def note(action: str, path: str) -> None:
        if (action, path) not in seen:
            seen.add((action, path))
            os.write(descriptor, json.dumps([action, path]).encode() + b"\n")

    def audit(event: str, details: tuple[object, ...]) -> None:
        if event == "open":
            opener = _OPENERS.get(sys._getframe(1).f_globals.get("__name__", ""))
            path, _, flags = details
            if opener and isinstance(path, str) and isinstance(flags, int):
                note("write" if flags & (os.O_WRONLY | os.O_RDWR) else opener, path)
        elif event == "subprocess.Popen":
            note("command", "")

    if mode == "skewed":
        _skew_readings()
    sys.addaudithook(audit)
    return run_program(script, arguments, version=VERSIONS[version])


def _skew_readings() -> None:
    """Two plain runs may print the same time or size by chance, and a port another."""
    read_memory, readings = Gauge.read, count(1)
    replacements: list[tuple[object, str, object]] = [
        (time, "time", _drifting(time.time, _DATE_SKEW)),
        (time, "process_time", _drifting(time.process_time, 0)),
        (Gauge, "read", lambda gauge: read_memory(gauge) * 3 + next(readings) % 7),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)


def _drifting(clock: Callable[[], float], offset: float) -> Callable[[], float]:
    readings = count(1)
    return lambda: clock() + offset + next(readings) * 1.234567


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
