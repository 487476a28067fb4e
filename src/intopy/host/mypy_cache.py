"""What mypy learnt of Python's library and the runtime, which takes it seconds.

Each command works on a copy, since mypy's cache is not safe for two processes.
"""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from intopy.host import cache


def restore(folder: Path, command: str) -> bool:
    """Whether it is up to date. If not, mypy still finds which parts of it hold."""
    stored = cache.fetch(_key(command), lasting=True)
    if stored is not None:
        ZipFile(BytesIO(stored)).extractall(folder)
    return stored is not None and cache.fetch(_key(command)) is not None


def keep(folder: Path, command: str) -> None:
    with ZipFile(data := BytesIO(), "w", strict_timestamps=False) as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder))
    cache.store(_key(command), data.getvalue(), lasting=True)
    cache.store(_key(command), b"")


def _key(command: str) -> cache.Key:
    found = find_spec("mypy")
    installed = os.stat(found.origin).st_mtime_ns if found and found.origin else 0
    return "mypy", command, str(installed), sys.executable
