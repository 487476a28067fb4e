"""Faults that a person can mend, each told in one line."""

import os


class Failure(Exception):
    """Its text is the whole story, so no traceback is shown."""


def cannot(action: str, path: str | os.PathLike[str], error: OSError) -> Failure:
    return Failure(f"cannot {action} {os.fspath(path)}: {error.strerror or error}")
