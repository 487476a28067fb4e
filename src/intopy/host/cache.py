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
# Counting a small entry as this many bytes bounds the number of files too.
_SMALLEST_COST: Final = 32 << 10
_ENDING: Final = ".intopy"
Key = tuple[str | bytes | bool, ...]

# Bytes that this process may write before it looks at the folder's size.
_allowance = 0


def fetch(key: Key, *, lasting: bool = False) -> bytes | None:
    """A `lasting` entry holds another tool's work, and outlives changes to intopy."""
    folder = _folder()
    if folder is None:
        return None
    encoded = _encoded_key(key, lasting)
    try:
        with open(_path(folder, encoded), "rb", buffering=0) as file:
            if not (_is_ours(os.stat(folder)) and _is_ours(os.fstat(file.fileno()))):
                return None
            entry = file.readall()
    except OSError:
        return None
    value = entry[4 + len(encoded) :]
    if entry.startswith(encoded, 4) and entry.startswith(_checksum(value)):
        return value
    return None


def store(key: Key, value: bytes, *, lasting: bool = False) -> None:
    global _allowance
    from intopy.host.files import write_atomically

    folder = _folder()
    if folder is None:
        return
    encoded = _encoded_key(key, lasting)
    entry = _checksum(value) + encoded + value
    if len(entry) > MAXIMUM_BYTES // 4:
        return
    with suppress(OSError):
        os.makedirs(folder, 0o700, exist_ok=True)
        if not _is_ours(os.stat(folder)):
            return
        _allowance -= max(len(entry), _SMALLEST_COST)
        if _allowance < 0:
            _shrink(folder, MAXIMUM_BYTES * 3 // 4 - len(entry))
            _allowance = MAXIMUM_BYTES // 8
        write_atomically(_path(folder, encoded), entry, 0o600)


def _folder() -> str | None:
    chosen = os.environ.get(VARIABLE)
    if chosen:
        return None if chosen == "off" else chosen
    return user_folder("XDG_CACHE_HOME", "~/.cache")


def user_folder(variable: str, default: str) -> str | None:
    """intopy's folder under an XDG base. The standard says to ignore a relative one."""
    for base in (os.environ.get(variable, ""), os.path.expanduser(default)):
        if os.path.isabs(base):
            return os.path.join(base, "intopy")
    return None


def _is_ours(status: os.stat_result) -> bool:
    """Entries hold code that will run, so nobody else may be able to write them."""
    if not hasattr(os, "geteuid"):  # Windows and Pyodide
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & 0o022


def _encoded_key(key: Key, lasting: bool) -> bytes:
    identity = None if lasting else compiler_identity()
    # From version 3, marshal's bytes depend on reference counts.
    return marshal.dumps((identity, _interpreter_options(), key), 2)


def _interpreter_options() -> tuple[bool, int, int, str]:
    """Those that bear on what compiles, and on the code that comes of it."""
    return (
        columns.are_kept(),
        sys.flags.optimize,
        sys.get_int_max_str_digits(),
        sys.getfilesystemencoding(),
    )


def _path(folder: str, encoded: bytes) -> str:
    return os.path.join(folder, f"{crc32(encoded):08x}{adler32(encoded):08x}{_ENDING}")


def _checksum(value: bytes) -> bytes:
    return crc32(value).to_bytes(4)


@cache
def compiler_identity() -> tuple[str, bytes, int]:
    """Installs from a checkout or from git share a version, so files count too."""
    from importlib._bootstrap_external import MAGIC_NUMBER

    package = os.path.dirname(os.path.dirname(__file__))
    # A checkout keeps the stubs, which analysis reads, outside the package.
    folders = package, os.path.join(package, os.pardir, os.pardir, "stubs")
    stamps = [sorted(_stamps(each)) for each in folders if os.path.isdir(each)]
    return VERSION, MAGIC_NUMBER, crc32(marshal.dumps(stamps, 2))


@cache
def package_identity(name: str, version: str) -> str:
    """Changes with an outside language's files, even between its releases."""
    if name.startswith("intopy."):
        return ""
    from importlib import import_module

    stamps = [sorted(_stamps(each)) for each in import_module(name).__path__]
    return f"{version} {crc32(marshal.dumps(stamps, 2))}"


def _stamps(folder: str) -> Iterator[tuple[int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith((".py", ".pyi", ".h", ".c")):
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
                    found.append(
                        (used, max(status.st_size, _SMALLEST_COST), entry.path)
                    )
    for _, cost, path in sorted(found, reverse=True):
        size -= cost
        if size < 0:
            with suppress(FileNotFoundError):
                os.unlink(path)
