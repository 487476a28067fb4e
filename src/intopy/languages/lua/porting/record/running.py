"""Runs a script exactly, in a process of its own, and records the project's files.

That process runs this package's `__main__`, and leaves its record in a file.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from intopy.languages.lua.porting.record.record import Record
from intopy.syntax.source import Source


@dataclass(frozen=True, slots=True)
class RecordedRun:
    # It is empty if the process was killed.
    record: Record
    stdout: bytes
    stderr: bytes
    status: int


def record_run(
    files: Mapping[str, Path],
    folder: Path,
    script: str,
    arguments: Sequence[str] = (),
    environment: Mapping[str, str] | None = None,
    spliced: Mapping[str, Source] | None = None,
    watches_library: bool = False,
    version: str = "5.4",
) -> RecordedRun:
    """Runs a script from a folder, with no input. `files` are by their spans' names.

    `spliced` has the sources to run in place of some of them. Watching the library
    slows each store to a global.
    """
    names = {os.path.realpath(path): name for name, path in files.items()}
    with TemporaryDirectory(prefix="intopy-") as scratch:
        request, answer = Path(scratch, "files"), Path(scratch, "record")
        request.write_bytes(pickle.dumps((names, spliced or {}, watches_library)))
        # With -P, a Python file in the folder can't hide one of our imports.
        python = [sys.executable, "-P", "-m", __name__.rpartition(".")[0]]
        process = subprocess.run(
            [*python, str(request), str(answer), version, script, *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        record = pickle.loads(answer.read_bytes()) if answer.exists() else Record()
    return RecordedRun(record, process.stdout, process.stderr, process.returncode)
