"""Errors that the user can fix, each reported in one line."""

import os


class Failure(Exception):
    """Its message is all that the user needs, so no traceback is shown."""


def cannot(action: str, path: str | os.PathLike[str], error: OSError) -> Failure:
    return Failure(f"cannot {action} {os.fspath(path)}: {error.strerror or error}")
