"""What mypy learnt of Python's library and the runtime, which takes it seconds.

Each command works on a copy, since mypy's cache is not safe for two processes.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Final
from zipfile import ZipFile

from intopy.host import cache

# Growth by this factor means that mypy has read libraries that it had not before.
_MUCH_MORE: Final = 1.1


@contextmanager
def warmed(folder: Path, command: str) -> Iterator[None]:
    """Fills mypy's cache folder if it is new, and afterwards keeps what is worth it."""
    if folder.exists():
        yield
        return
    if (stored := cache.fetch(_key(command), lasting=True)) is not None:
        ZipFile(BytesIO(stored)).extractall(folder)
    # After a change to intopy, mypy finds which parts still hold.
    is_current = stored is not None and cache.fetch(_key(command)) is not None
    before = _size(folder)
    yield
    if not is_current or _size(folder) > before * _MUCH_MORE:
        _keep(folder, command)


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*"))


def _keep(folder: Path, command: str) -> None:
    with ZipFile(data := BytesIO(), "w", strict_timestamps=False) as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder))
    cache.store(_key(command), data.getvalue(), lasting=True)
    cache.store(_key(command), b"")


def _key(command: str) -> cache.Key:
    found = find_spec("mypy")
    installed = os.stat(found.origin).st_mtime_ns if found and found.origin else 0
    return "mypy", command, str(installed), sys.executable
