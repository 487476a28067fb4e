"""A package's files in memory, by their paths within it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Final, NamedTuple

from intopy.host.errors import Failure, cannot

_TOOLS_OWN: Final = re.compile(
    r"__pycache__|\.\w+_cache|\.(git|hg|svn|venv|tox|hypothesis|intopy-.*)"
)


class File(NamedTuple):
    data: bytes
    # Its permissions, to which the umask applies.
    mode: int = 0o666


def read_files(folder: Path) -> dict[str, File]:
    """Follows links, and leaves out what tools keep in a project."""
    try:
        return {
            path.relative_to(folder).as_posix(): File(
                path.read_bytes(), path.stat().st_mode & 0o777 | 0o600
            )
            for path in paths_under(folder)
            if path.is_file()
        }
    except OSError as error:
        raise cannot("read", error.filename, error) from None


def paths_under(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if (real := folder.resolve()) in above:
        raise Failure(f"{folder} is a link to a folder that holds it")
    for path in sorted(folder.iterdir()):
        if not _TOOLS_OWN.fullmatch(path.name):
            yield from paths_under(path, (*above, real)) if path.is_dir() else [path]


def write_files(folder: Path, files: Mapping[str, File]) -> None:
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
        with open(os.open(folder / name, flags, file.mode), "wb") as stream:
            stream.write(file.data)
