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
