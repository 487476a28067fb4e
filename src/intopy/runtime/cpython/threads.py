"""When CPython switches threads, and which of them wait for an import."""

import sys
from typing import Final

from intopy.runtime.cpython import IS_KNOWN

# The GIL changes hands only at calls and loops, and between lines under a debugger.
# No check could show that of another release, so it is not assumed there.
PLAIN_LINES_ARE_ATOMIC: Final[bool] = (
    IS_KNOWN and getattr(sys, "_is_gil_enabled", lambda: True)()
)


def awaited_importer(thread: int) -> int | None:
    """The thread that is running a module which this one is waiting to import."""
    waits = getattr(sys.modules.get("_frozen_importlib"), "_blocking_on", {})
    found = waits.get(thread)
    # From Python 3.12 it is a list of locks.
    locks = found[-1:] if isinstance(found, list) else [found]
    return next((getattr(lock, "owner", None) for lock in locks), None)
