"""Finding the files that a source includes, and telling a cache when they change."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Final, TypeAlias

# Folders to search after the source's own. `-I` adds to it.
PATH_VARIABLE: Final = "INTOPY_PATH"

# The folders searched, and the contents of each path tried (None if it was absent). The
# whole is None if no path was tried.
Snapshot: TypeAlias = tuple[list[str], dict[str, bytes | None]] | None


def _contents(path: str) -> bytes | None:
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read()
    except OSError:
        pass
    return None


def search_path() -> list[str]:
    return list(filter(None, os.environ.get(PATH_VARIABLE, "").split(os.pathsep)))


def search_also(folder: str) -> str:
    """Adds to the search path, in the environment so that workers and `eval` see it."""
    earlier = os.environ.get(PATH_VARIABLE)
    os.environ[PATH_VARIABLE] = f"{earlier}{os.pathsep}{folder}" if earlier else folder
    return folder


class Inputs:
    """The files that one translation has looked for."""

    def __init__(self, source_path: str, folders: Iterable[str] = ()) -> None:
        self.folders = [os.path.dirname(source_path), *folders, *search_path()]
        self._tried: dict[str, bytes | None] = {}

    def find(self, relative: str, folders: Iterable[str]) -> tuple[str, bytes] | None:
        for folder in folders:
            path = os.path.join(folder, relative)
            data = self._tried[path] = _contents(path)
            if data is not None:
                return path, data
        return None

    def short_name(self, path: str) -> str:
        """A path from the folder where it was found, so output has no local path."""
        for folder in filter(None, self.folders):
            if path.startswith(os.path.join(folder, "")):
                return os.path.relpath(path, folder).replace(os.sep, "/")
        return path

    def snapshot(self) -> Snapshot:
        return (self.folders, self._tried) if self._tried else None

    def match(self, snapshot: Snapshot) -> bool:
        """Whether the same search would still find the same files."""
        return snapshot is None or (
            snapshot[0] == self.folders
            and all(_contents(path) == data for path, data in snapshot[1].items())
        )
