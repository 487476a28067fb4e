"""The `intopy` command."""

from __future__ import annotations

import os
import sys


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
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
