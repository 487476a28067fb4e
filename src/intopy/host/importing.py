"""Lets Python's `import` load the sources of every language."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import TYPE_CHECKING, ClassVar, Final

from intopy.languages import registry

if TYPE_CHECKING:
    from intopy.syntax.diagnostics import SourceError


class SourceLoader:
    # For the files that are found from now on.
    lua_version: ClassVar[str] = registry.USUAL_LUA

    def __init__(self, path: str, language: str) -> None:
        self.path = path
        self.language = registry.with_lua(language, self.lua_version)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        from intopy.host.compiling import CompileError, compile_file
        from intopy.runtime.generated import ORIGIN_KEY, Origin

        with open(self.path, "rb") as file:
            data = file.read()
        try:
            compiled = compile_file(
                self.path, data, self.language, "library", "bindings"
            )
        except CompileError as failure:
            raise _as_syntax_error(registry.advised(failure.error)) from None
        namespace = vars(module)
        namespace[ORIGIN_KEY] = Origin(self.path, compiled.sites)
        exec(compiled.code, namespace)


class SourceFinder:
    """Stands last in `sys.meta_path`, so that every Python module comes first."""

    def __init__(self) -> None:
        self._is_loading_languages = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        folders = sys.path if path is None else path
        stem = name.rpartition(".")[2]
        files = [file for folder in folders for file in _files_named(folder, stem)]
        spec = _first_source(name, files, registry.ENTRIES)
        # Looking for outside languages is slow, and itself imports modules.
        if spec is None and files and not self._is_loading_languages:
            self._is_loading_languages = True
            try:
                spec = _first_source(name, files, registry.outside_entries())
            finally:
                self._is_loading_languages = False
        return spec


class FolderFinder:
    """Makes `NAME.lua` or `NAME/init.lua` the package of a folder with no Python."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec is None or spec.loader is not None:
            return spec
        folders = list(spec.submodule_search_locations or ())
        files: list[str] = []
        for folder in folders:
            files += _files_named(*os.path.split(folder)) + _files_named(folder, "init")
        package = _first_source(name, files, registry.ENTRIES)
        if package is None or any(map(_holds_python, folders)):
            return spec
        package.submodule_search_locations = folders
        return package


def _names_in(folder: object) -> list[str]:
    with suppress(OSError, ValueError):
        if isinstance(folder, str):
            return os.listdir(folder or os.curdir)
    return []


def _holds_python(folder: str) -> bool:
    return any(name.endswith(".py") for name in _names_in(folder))


def _files_named(folder: str, stem: str) -> list[str]:
    """The files that have this stem, with any ending."""
    start = f"{stem}."
    names = sorted(name for name in _names_in(folder) if name.startswith(start))
    paths = (os.path.abspath(os.path.join(folder, name)) for name in names)
    return list(filter(os.path.isfile, paths))


def _first_source(
    name: str, files: list[str], entries: dict[str, registry.Entry]
) -> ModuleSpec | None:
    """By the order of the folders, and within one by that of the languages."""
    for stem in dict.fromkeys(_without_ending(file) for file in files):
        for language, entry in entries.items():
            for found in (stem + ending for ending in entry.endings):
                if found in files:
                    # Deriving it from `importlib.abc` would slow every start.
                    loader = SourceLoader(found, language)
                    return spec_from_file_location(name, found, loader=loader)  # type: ignore[arg-type]
    return None


def _without_ending(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, name.partition(".")[0])


_SOURCES: Final = SourceFinder()
_FOLDERS: Final = FolderFinder()
_LUA_MODULES: Final = "intopy.runtime.lua.interop.modules"


def install(full_depth: bool = False, version: str = registry.USUAL_LUA) -> None:
    registry.with_lua("lua", version)
    SourceLoader.lua_version = version
    if _SOURCES not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _FOLDERS)
        sys.meta_path.append(_SOURCES)
    if full_depth:
        import_module(_LUA_MODULES).set_full_depth(True)


def uninstall() -> None:
    if _SOURCES in sys.meta_path:
        sys.meta_path.remove(_FOLDERS)
        sys.meta_path.remove(_SOURCES)
    if _LUA_MODULES in sys.modules:
        sys.modules[_LUA_MODULES].set_full_depth(False)


def _as_syntax_error(error: SourceError) -> SyntaxError:
    source, first = error.source, error.diagnostics[0]
    line, column = source.position(first.labels[0].start if first.labels else 0)
    message = f"{first.title}; {first.hint}" if first.hint else first.title
    return SyntaxError(message, (source.name, line, column, source.line_text(line)))
