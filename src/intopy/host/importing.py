"""Lets Python's `import` load the sources of every language."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import TYPE_CHECKING, Final

from intopy.host.compiling import Refused, compile_file
from intopy.languages import registry
from intopy.runtime.generated import ORIGIN_KEY, Origin

if TYPE_CHECKING:
    from intopy.syntax.diagnostics import SourceError


class SourceLoader:
    def __init__(self, path: str, language: str) -> None:
        self.path = path
        self.language = language

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        with open(self.path, "rb") as file:
            data = file.read()
        try:
            compiled = compile_file(self.path, data, self.language, "library", "face")
        except Refused as refused:
            raise _as_syntax_error(refused.error) from None
        namespace = vars(module)
        namespace[ORIGIN_KEY] = Origin(self.path, compiled.sites)
        exec(compiled.code, namespace)


class SourceFinder:
    """Stands last in `sys.meta_path`, so that every Python module comes first."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        folders = [
            each
            for each in (sys.path if path is None else path)
            if isinstance(each, str)
        ]
        return _find(name, folders, registry.ENTRIES | registry.outside_entries())


def _find(
    name: str, folders: list[str], entries: dict[str, registry.Entry]
) -> ModuleSpec | None:
    for folder in folders:
        stem = os.path.join(folder, name.rpartition(".")[2])
        for language, entry in entries.items():
            for ending in entry.endings:
                if os.path.isfile(stem + ending):
                    found = os.path.abspath(stem + ending)
                    # Deriving it from `importlib.abc` would slow every start.
                    loader = SourceLoader(found, language)
                    return spec_from_file_location(name, found, loader=loader)  # type: ignore[arg-type]
    return None


_FINDER: Final = SourceFinder()


def install() -> None:
    # Finding these imports modules, which must not come back to the finder.
    registry.outside_entries()
    if _FINDER not in sys.meta_path:
        sys.meta_path.append(_FINDER)


def uninstall() -> None:
    if _FINDER in sys.meta_path:
        sys.meta_path.remove(_FINDER)


def _as_syntax_error(error: SourceError) -> SyntaxError:
    source, first = error.source, error.diagnostics[0]
    line, column = source.position(first.labels[0].start if first.labels else 0)
    message = f"{first.title}; {first.hint}" if first.hint else first.title
    return SyntaxError(message, (source.name, line, column, source.line_text(line)))
