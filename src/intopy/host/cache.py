"""The user's cache on disk, from keys to bytes. Any failure is only a miss.

An entry is a checksum, its whole key and its value, so neither damage nor a clash of
file names can give a wrong answer.
"""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Final
from zlib import adler32, crc32

from intopy.runtime.cpython import columns
from intopy.version import VERSION

VARIABLE: Final = "INTOPY_CACHE"
MAXIMUM_BYTES: Final = 256 << 20
# Counting a small entry as this much bounds the number of files too.
_LEAST_CHARGE: Final = 32 << 10
_ENDING: Final = ".intopy"
Key = tuple[str | bytes | bool, ...]

# Bytes that this process may write before it looks at the folder's size.
_allowance = 0


def fetch(key: Key) -> bytes | None:
    folder = _folder()
    if folder is None:
        return None
    label = _label(key)
    try:
        with open(_path(folder, label), "rb", buffering=0) as file:
            if not (_is_ours(os.stat(folder)) and _is_ours(os.fstat(file.fileno()))):
                return None
            entry = file.readall()
    except OSError:
        return None
    value = entry[4 + len(label) :]
    if entry.startswith(label, 4) and entry.startswith(_checksum(value)):
        return value
    return None


def keep(key: Key, value: bytes) -> None:
    global _allowance
    from intopy.host.files import write_atomically

    folder = _folder()
    if folder is None:
        return
    label = _label(key)
    entry = _checksum(value) + label + value
    if len(entry) > MAXIMUM_BYTES // 4:
        return
    with suppress(OSError):
        os.makedirs(folder, 0o700, exist_ok=True)
        if not _is_ours(os.stat(folder)):
            return
        _allowance -= max(len(entry), _LEAST_CHARGE)
        if _allowance < 0:
            _shrink(folder, MAXIMUM_BYTES * 3 // 4 - len(entry))
            _allowance = MAXIMUM_BYTES // 8
        write_atomically(_path(folder, label), entry, 0o600)


def _folder() -> str | None:
    chosen = os.environ.get(VARIABLE)
    if chosen:
        return None if chosen == "off" else chosen
    return user_folder("XDG_CACHE_HOME", "~/.cache")


def user_folder(variable: str, default: str) -> str | None:
    """Ours, under an XDG base folder. The standard has a relative path ignored."""
    for base in (os.environ.get(variable, ""), os.path.expanduser(default)):
        if os.path.isabs(base):
            return os.path.join(base, "intopy")
    return None


def _is_ours(status: os.stat_result) -> bool:
    """Entries hold code that will run, so nobody else may be able to write them."""
    if not hasattr(os, "geteuid"):  # Windows and Pyodide
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & 0o022


def _label(key: Key) -> bytes:
    # Later versions of the format depend on reference counts.
    return marshal.dumps((_compiler_identity(), _interpreter_options(), key), 2)


def _interpreter_options() -> tuple[bool, int, int, str]:
    """Those that bear on what compiles, and on the code that comes of it."""
    return (
        columns.are_kept(),
        sys.flags.optimize,
        sys.get_int_max_str_digits(),
        sys.getfilesystemencoding(),
    )


def _path(folder: str, label: bytes) -> str:
    return os.path.join(folder, f"{crc32(label):08x}{adler32(label):08x}{_ENDING}")


def _checksum(value: bytes) -> bytes:
    return crc32(value).to_bytes(4)


@cache
def _compiler_identity() -> tuple[str, bytes, int]:
    """Installs from a checkout or from git share a version, so files count too."""
    from importlib._bootstrap_external import MAGIC_NUMBER

    package = os.path.dirname(os.path.dirname(__file__))
    # A checkout keeps the stubs, which analysis reads, outside the package.
    folders = package, os.path.join(package, os.pardir, os.pardir, "stubs")
    stamps = [sorted(_stamps(each)) for each in folders if os.path.isdir(each)]
    return VERSION, MAGIC_NUMBER, crc32(marshal.dumps(stamps, 2))


@cache
def package_identity(name: str, version: str) -> str:
    """Of an outside language, whose author may edit it between releases."""
    if name.startswith("intopy."):
        return ""
    from importlib import import_module

    stamps = [sorted(_stamps(each)) for each in import_module(name).__path__]
    return f"{version} {crc32(marshal.dumps(stamps, 2))}"


def _stamps(folder: str) -> Iterator[tuple[int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith((".py", ".pyi")):
                status = entry.stat()
                yield status.st_mtime_ns, status.st_size
            elif entry.name != "__pycache__" and entry.is_dir():
                yield from _stamps(entry.path)


def _shrink(folder: str, size: int) -> None:
    """Removes the entries that were used longest ago, and never another's file."""
    found: list[tuple[float, int, str]] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(_ENDING) or entry.name.startswith(".intopy-"):
                with suppress(FileNotFoundError):
                    status = entry.stat()
                    used = max(status.st_atime, status.st_mtime)
                    found.append((used, max(status.st_size, _LEAST_CHARGE), entry.path))
    for _, charge, path in sorted(found, reverse=True):
        size -= charge
        if size < 0:
            with suppress(FileNotFoundError):
                os.unlink(path)
