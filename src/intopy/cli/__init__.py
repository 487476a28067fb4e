"""The `intopy` command."""

from __future__ import annotations

import gc
import os
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Modules and trees are long-lived, so looking for cycles among them is waste.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        if arguments[:1] == ["run"]:
            from intopy.cli import run

            status = run.without_parser(arguments[1:])
            if status is not None:
                return status
        from intopy.cli.parser import dispatch

        return dispatch(arguments)
    except KeyboardInterrupt:
        os.write(2, b"intopy: interrupted\n")
        return 130
