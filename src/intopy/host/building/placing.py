"""Reading a package's folder, and putting its build in place."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from intopy.host.building.package import SUPPORT
from intopy.host.errors import Failure


def read_files(source: Path) -> dict[str, bytes]:
    """By their paths within the package."""
    files = {"__init__.py": b""}
    for folder, folders, names in os.walk(source):
        folders[:] = [it for it in folders if it[0] != "." and it != "__pycache__"]
        for name in names:
            path = Path(folder, name)
            files[path.relative_to(source).as_posix()] = path.read_bytes()
    return files


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def check_target(target: Path, source: Path) -> None:
    there, here = target.resolve(), source.resolve()
    if there.is_relative_to(here) or here.is_relative_to(there):
        raise Failure(f"{target} would lie in or over the source; choose another -o")
    if os.path.lexists(target) and not (target / SUPPORT).is_dir():
        raise Failure(f"{target} exists, and is not a build; choose another -o")


def put_in_place(staged: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".intopy-", dir=target.parent) as beside:
        shutil.copytree(staged, new := Path(beside, "new"))
        if target.exists():
            target.rename(Path(beside, "old"))
        new.rename(target)
