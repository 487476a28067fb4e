"""Writing a file whole or not at all."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter, FileIO


def write_atomically(path: str, data: bytes, mode: int = 0o666) -> None:
    """A reader sees the old file or the new one, and a failure leaves no trace.

    The umask applies to `mode`.
    """
    with _temporary_beside(path, mode) as temporary:
        temporary.write(data)
        temporary.close()
        os.replace(temporary.name, path)


def short_path(path: str, start: str = os.curdir) -> str:
    """Relative, unless it is on another of Windows' drives."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return os.path.abspath(path)


def replace_file(path: str, data: bytes) -> None:
    """Changes only what a file holds: its mode, owner, group and links all stay."""
    try:
        if not os.path.exists(path):
            write_atomically(os.path.realpath(path), data)
        elif os.path.isfile(path):
            _replace_regular(os.path.realpath(path), data)
        else:
            with open(path, "wb") as device:
                device.write(data)
    except OSError as error:
        # The temporary file's name would mean nothing to the caller.
        raise OSError(error.errno, error.strerror, path) from None


@contextmanager
def _temporary_beside(path: str, mode: int) -> Iterator[BufferedWriter]:
    """A new file, which is removed unless it has been renamed."""
    name = os.path.join(os.path.dirname(path), f".intopy-{os.urandom(8).hex()}.tmp")
    try:
        with open(
            name, "xb", opener=lambda it, how: os.open(it, how, mode)
        ) as temporary:
            yield temporary
    finally:
        with suppress(OSError):
            os.unlink(name)


def _replace_regular(path: str, data: bytes) -> None:
    old = os.stat(path)
    with _temporary_beside(path, 0o600) as temporary:
        temporary.write(data)
        temporary.flush()
        os.fsync(temporary.fileno())
        if old.st_nlink <= 1 and _copy_metadata(path, old, temporary):
            temporary.close()
            os.replace(temporary.name, path)
        else:
            # If the process is killed now, the temporary file remains as a whole copy.
            _overwrite(path, data)


def _copy_metadata(path: str, old: os.stat_result, temporary: BufferedWriter) -> bool:
    """False if the system refuses, as it does to give a file to another user."""
    if sys.platform == "win32":
        # Python can't copy an access list there, nor replace a file that is open.
        return False
    number = temporary.fileno()
    new = os.fstat(number)
    try:
        if new.st_uid != old.st_uid or new.st_gid != old.st_gid:
            os.fchown(number, old.st_uid, old.st_gid)
        if sys.platform == "linux":
            for name in _extended_attributes(path):
                os.setxattr(number, name, os.getxattr(path, name))
        os.fchmod(number, stat.S_IMODE(old.st_mode))
    except OSError:
        return False
    return True


def _extended_attributes(path: str) -> list[str]:
    """They hold a file's access list, on a file system that has them."""
    if sys.platform == "linux":
        with suppress(OSError):
            return os.listxattr(path)
    return []


def _overwrite(path: str, data: bytes) -> None:
    """Writes into the file itself, and puts its old bytes back after a failure."""
    with FileIO(path, "r+") as file:
        old = file.readall()
        try:
            _fill(file, data)
        except BaseException:
            _fill(file, old)
            raise


def _fill(file: FileIO, data: bytes) -> None:
    file.seek(0)
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]
    file.truncate()
    os.fsync(file.fileno())
