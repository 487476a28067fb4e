"""A build as a package's folder."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from intopy.host.building.files import File, read_files, write_files
from intopy.host.building.output import manifest
from intopy.host.errors import Failure


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> dict[str, File]:
        """The files of an earlier build. Raises `Failure` if anything else is there."""
        files = read_files(self.path) if (self.path / manifest.PATH).is_file() else {}
        if manifest.manifest_in(files):
            return files
        is_empty = self.path.is_dir() and not any(self.path.iterdir())
        if os.path.lexists(self.path) and not is_empty:
            raise Failure(f"{self.path} exists, and is not a build; choose another -o")
        return {}

    def write(self, files: Mapping[str, File]) -> None:
        """Swaps the whole folder. What the user added to the old one stays."""
        target, earlier = self.path.resolve(), manifest.manifest_in(self.read())
        ours = {*files, *(earlier.files if earlier else ())}
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(
            prefix=".intopy-", dir=target.parent, ignore_cleanup_errors=True
        ) as beside:
            old, new = Path(beside, "old"), Path(beside, "new")
            write_files(new, files)
            try:
                if target.exists():
                    _copy_others(target, new, ours)
                    target.rename(old)
                new.rename(target)
            finally:
                if old.exists() and not target.exists():
                    old.rename(target)


def _copy_others(old: Path, new: Path, ours: set[str]) -> None:
    for path in old.rglob("*"):
        inner = path.relative_to(old)
        is_stale = inner.as_posix() in ours or "__pycache__" in inner.parts
        if is_stale:
            continue
        if path.is_file() or path.is_symlink():
            (new / inner).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, new / inner, follow_symlinks=False)
        elif path.is_dir() and not any(path.iterdir()):
            (new / inner).mkdir(parents=True, exist_ok=True)
