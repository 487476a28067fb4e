"""A project's Lua files, and the name that each has in the Python package."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Final
from unicodedata import normalize

from intopy.emit.names import legal
from intopy.emit.ports import Run
from intopy.languages.lua.porting.splicing import parse_spliced
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.lexer import lua_source
from intopy.languages.lua.syntax.parser import parse
from intopy.languages.lua.syntax.walking import descendants
from intopy.runtime.lua.core.values import from_text
from intopy.runtime.lua.core.versions import DEFAULT_VERSION, Version
from intopy.syntax.diagnostics import SourceError
from intopy.syntax.source import Source

# The files of the golden checks.
_RESERVED: Final = frozenset({"conftest", "test_golden"})


@dataclass(frozen=True, eq=False)
class Module:
    # From the project's folder, such as "a/b.lua". It is also the source's name.
    file: str
    source: Source
    # Within the package, such as ("a", "b"). Empty for the package itself.
    python_name: tuple[str, ...]
    # Whether its file is an `__init__.py`.
    is_package: bool
    # Whether a `--run` names it.
    is_run: bool

    @property
    def python_path(self) -> str:
        parts = (*self.python_name, "__init__") if self.is_package else self.python_name
        return "/".join(parts) + ".py"

    @property
    def lua_name(self) -> str:
        """What `require` calls it, with the default `package.path`."""
        return from_text(_lua_name(self.file))

    def parse(self) -> nodes.Chunk:
        """A new tree each time, since later stages may change theirs."""
        return parse_spliced(self.source)


@dataclass(frozen=True, eq=False)
class Project:
    # Scripts run from here.
    folder: Path
    # By file, in order of name.
    modules: Mapping[str, Module]
    runs: Sequence[Run] = ()
    # All that a store such as `_G[name] = value` may change, if the runs have shown it.
    library_stores: frozenset[str] | None = None
    version: Version = DEFAULT_VERSION

    def required(self, name: str) -> Module | None:
        """What `require(name)` finds among them, with the default `package.path`."""
        text = os.fsdecode(name.encode("latin-1"))
        stem = PurePosixPath(text.replace(".", "/")).as_posix()
        return self.modules.get(f"{stem}.lua") or self.modules.get(f"{stem}/init.lua")

    @cached_property
    def by_python_path(self) -> Mapping[str, Module]:
        return {module.python_path: module for module in self.modules.values()}


def read_project(
    folder: Path,
    files: Mapping[str, bytes],
    runs: Sequence[Run] = (),
    version: Version = DEFAULT_VERSION,
) -> Project:
    """Raises `SourceError` for a file that doesn't parse."""
    sources = {file: lua_source(file, files[file], version) for file in sorted(files)}
    scripts = {run.script for run in runs}
    strings: dict[str, set[str]] = {}
    programs = set(scripts)
    for file, source in sources.items():
        try:
            main = parse(source, False).main
        except SourceError as error:
            shown = replace(source, name=str(folder / file))
            raise SourceError(shown, error.diagnostics) from None
        strings[file] = {
            node.value.removesuffix(".lua").replace("/", ".").strip(".")
            for node in descendants(main)
            if type(node) is nodes.String
        }
        last = main.body.statements[-1:]
        if not (last and type(last[0]) is nodes.Return and last[0].values):
            programs.add(file)
    inits = {file for file in sources if _is_only_entrance(file, strings, programs)}
    names = dict(_python_names(sources, inits))
    modules = {
        file: Module(file, source, names[file], file in inits, file in scripts)
        for file, source in sources.items()
    }
    return Project(folder, modules, runs, version=version)


def _lua_name(file: str) -> str:
    return file[: -len(".lua")].removesuffix("/init").replace("/", ".")


def _folder_of(file: str) -> str:
    """The folder, with its last `/`, that `a/init.lua` or `a.lua` would stand for."""
    stem = file[: -len(".lua")]
    return stem.removesuffix("init") if stem.split("/")[-1] == "init" else f"{stem}/"


def _is_only_entrance(
    file: str, strings: Mapping[str, set[str]], programs: Collection[str]
) -> bool:
    """Whether a file can be its folder's `__init__.py`.

    Python runs that before anything else in the folder, and Lua does so only if nothing
    else leads there.
    """
    folder = _folder_of(file)
    inside = {each for each in strings if each.startswith(folder)} - {file}
    if not file.startswith(folder) and (not inside or f"{folder}init.lua" in inside):
        return False
    if file in programs or not inside.isdisjoint(programs):
        return False
    if f"{folder[:-1]}.lua" in strings.keys() - {file}:
        return False
    # A script may have put any folder on `package.path`.
    endings = {
        ".".join(parts[start:])
        for parts in (_lua_name(each).split(".") for each in inside)
        for start in range(max(folder.count("/"), 1))
    }
    outside = strings.keys() - inside - {file}
    return all(endings.isdisjoint(strings[each]) for each in outside)


def _python_names(
    files: Collection[str], inits: Collection[str]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    folders = {
        parent.parts for file in files for parent in PurePosixPath(file).parents
    } - {()}
    paths: dict[str, tuple[str, ...]] = {}
    for file in files:
        parts = tuple(file[: -len(".lua")].split("/"))
        if file in inits:
            paths[file] = PurePosixPath(_folder_of(file)).parts
        else:
            paths[file] = (*parts[:-1], f"{parts[-1]}/")
    names: dict[tuple[str, ...], tuple[str, ...]] = {(): ()}
    taken: set[tuple[str, ...]] = set()

    def precedence(path: tuple[str, ...]) -> tuple[object, ...]:
        """Outer before inner, and then names that can stay as they are."""
        own = path[-1].rstrip("/")
        return len(path), _identifier(own) != own, path not in folders, path

    for path in sorted({*folders, *paths.values()} - {()}, key=precedence):
        parent, name = names[path[:-1]], _identifier(path[-1].rstrip("/"))
        # A file system may ignore case.
        while (*parent, name.lower()) in taken or name.lower() in _RESERVED:
            name += "_"
        taken.add((*parent, name.lower()))
        names[path] = (*parent, name)
    return ((file, names[path]) for file, path in paths.items())


def _identifier(name: str) -> str:
    letters = (it if f"_{it}".isidentifier() else "_" for it in normalize("NFKC", name))
    name = re.sub("^__+(?!.*__$)", "_", "".join(letters))
    return legal(name if name.isidentifier() else f"_{name}")
