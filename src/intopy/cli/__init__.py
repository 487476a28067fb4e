"""The `intopy` command."""

from __future__ import annotations

import gc
import os
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def main(arguments: list[str] | None = None) -> int:
    try:
        from intopy.runtime.cpython import columns
    except ImportError as error:  # This release of Python is not supported.
        print(f"intopy: {error}", file=sys.stderr)
        return 1
    if arguments is None and not columns.are_kept():
        _restart_without(columns.OPTION, columns.VARIABLE)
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


def _restart_without(option: str, variable: str) -> None:
    """Restarts Python without `no_debug_ranges`: error positions need the columns."""
    count = len(sys.orig_argv) - len(sys.argv[1:])
    if sys.orig_argv[count:] != sys.argv[1:]:
        return  # Another program made up the arguments, and must not run twice.
    # Renaming the option disables it, wherever it stands: -X accepts any name.
    options = [it.replace(option, "unused") for it in sys.orig_argv[1:count]]
    if os.environ.pop(variable, None) or options != sys.orig_argv[1:count]:
        words = [sys.executable, *options, *sys.argv[1:]]
        if sys.platform == "win32":
            import subprocess

            sys.exit(subprocess.call(words))
        os.execv(sys.executable, words)
