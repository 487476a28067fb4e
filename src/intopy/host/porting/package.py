"""A port's files on disk: its sources, the copy that is tested, and the package."""

from __future__ import annotations

import keyword
import os
import shutil
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, NoReturn

from intopy.host import outputs
from intopy.host.errors import Failure, cannot
from intopy.host.sources import files_under
from intopy.languages import registry


class Sources(NamedTuple):
    # Scripts run from here.
    folder: Path
    # By their paths from there.
    files: dict[str, bytes]


def read_sources(source: Path, language: str, target: Path) -> Sources:
    language = registry.without_dialect(language)
    folder = source if source.is_dir() else source.parent
    paths = [source]
    if source.is_dir():
        # An earlier port may lie among the sources, with copies of some.
        earlier = target.resolve()
        paths = [
            path
            for path in files_under(source, _raise_unreadable)
            if registry.name_for(path.name) == language
            and not path.resolve().is_relative_to(earlier)
        ]
    if not paths:
        raise Failure(f"found no {language.title()} files in {source}")
    try:
        files = {it.relative_to(folder).as_posix(): it.read_bytes() for it in paths}
    except OSError as error:
        _raise_unreadable(error)
    return Sources(folder, files)


def _raise_unreadable(error: OSError) -> NoReturn:
    raise cannot("read", error.filename, error) from None


def name_of(target: Path) -> str:
    return os.path.basename(os.path.abspath(target))


def check_target(target: Path, source: Path, force: bool) -> None:
    """Raises `Failure` unless the package may be written there."""
    name = name_of(target)
    if not name.isidentifier() or keyword.iskeyword(name):
        raise Failure(
            f"Python cannot import a package named {name!r}; choose another -o"
        )
    if name in sys.stdlib_module_names or name == "intopy":
        raise Failure(f"Python already has a module named {name!r}; choose another -o")
    if source.resolve().is_relative_to(target.resolve()):
        raise Failure(f"{target} holds the sources; choose another -o")
    if os.path.lexists(target) and not target.is_dir():
        raise Failure(f"{target} is not a folder")
    if not force and target.is_dir() and any(target.iterdir()):
        raise Failure(
            f"{target} is not empty, and a port may have been edited;"
            " use --force to overwrite its files"
        )


class Stage:
    """A temporary copy of the package, which changes from round to round."""

    def __init__(self, root: Path, name: str) -> None:
        self.root = root
        self.folder = root / name
        self._files: dict[str, bytes] = {}
        self._moment = int(time.time())

    def update(self, files: Mapping[str, bytes]) -> None:
        for path in self._files.keys() - files.keys():
            (self.folder / path).unlink(missing_ok=True)
        # Python's and mypy's caches can't tell two versions from the same second apart.
        self._moment -= 2
        for path, data in files.items():
            if self._files.get(path) != data:
                _create(self.folder / path, data)
                os.utime(self.folder / path, (self._moment, self._moment))
        self._files = dict(files)


def install(
    target: Path, files: Mapping[str, bytes], source: Path, force: bool
) -> None:
    """A new package appears whole. In an old one, other files stay as they are."""
    check_target(target, source, force)
    if target.is_dir():
        _check_room(target, files)
        for path, data in files.items():
            # An empty `__init__.py` only marks a package, as the team's own does too.
            if data or not (target / path).exists():
                outputs.write(target / path, data)
        return
    temporary = target.parent / f".intopy-{os.urandom(8).hex()}.tmp"
    try:
        for path, data in files.items():
            _create(temporary / path, data)
        os.rename(temporary, target)
    except OSError as error:
        raise cannot("write", target, error) from None
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def _check_room(target: Path, files: Mapping[str, bytes]) -> None:
    """Finds what would stop the writing half way, or hide a module afterwards."""
    for path in files:
        place = target / path
        obstacles = [
            target / it for it in Path(path).parents if (target / it).is_file()
        ]
        obstacles += [place] * place.is_dir()
        if place.suffix == ".py" and (place.with_suffix("") / "__init__.py").exists():
            obstacles.append(place.with_suffix(""))
        if obstacles:
            raise Failure(f"{obstacles[0]} is in the way of {place}; move it first")


def _create(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
