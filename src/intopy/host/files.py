"""Writing a file whole or not at all."""

import os
from contextlib import suppress


def write_atomically(path: str, data: bytes, mode: int = 0o666) -> None:
    """A reader sees the old file or the new one, and a failure leaves no trace.

    The umask applies to `mode`.
    """
    draft = os.path.join(os.path.dirname(path), f".intopy-{os.urandom(8).hex()}.tmp")
    try:
        with open(
            draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)
        ) as file:
            file.write(data)
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def replace_file(path: str, data: bytes) -> None:
    """Keeps a link a link, a device a device, and an old file's permissions."""
    exists = os.path.exists(path)
    if exists and not os.path.isfile(path):
        with open(path, "wb") as device:
            device.write(data)
        return
    mode = os.stat(path).st_mode & 0o777 if exists else 0o666
    try:
        write_atomically(os.path.realpath(path), data, mode)
    except OSError as error:
        # The draft's name would mean nothing to the caller.
        raise OSError(error.errno, error.strerror, path) from None
