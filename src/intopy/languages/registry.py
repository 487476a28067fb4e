"""The languages that intopy knows. Each is loaded when it is first used.

To add one, write a package whose `language` module defines `LANGUAGE`, and list it in
`ENTRIES`.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Protocol

    from intopy.emit.translation import Options, Translation
    from intopy.syntax.source import Source

    class AnyToken(Protocol):
        @property
        def kind(self) -> str: ...
        @property
        def text(self) -> str: ...
        @property
        def start(self) -> int: ...
        @property
        def end(self) -> int: ...

    class Language(Protocol):
        """What the commands need. A faulty source raises `SourceError`."""

        def read(self, name: str, data: bytes) -> Source:
            """The source that a file holds."""

        def tokenize(self, source: Source) -> Iterable[AnyToken]: ...

        def parse(self, source: Source) -> object:
            """A tree of dataclasses."""

        def translate(self, source: Source, options: Options) -> Translation: ...

        def run(
            self, script: str | None, arguments: Sequence[str], chunks: Sequence[str]
        ) -> int:
            """Runs `chunks`, then the script ("-" is standard input), for a status."""


class Entry:
    def __init__(self, package: str, *endings: str) -> None:
        self.package = package
        self.endings = endings


ENTRIES: Final = {
    "lua": Entry("intopy.languages.lua", ".lua"),
}
# For standard input and `-e`, which have no ending to go by.
DEFAULT: Final = "lua"


def entry(name: str) -> Entry:
    if name not in ENTRIES:
        raise ValueError(f"unknown language {name!r}; choose from {', '.join(ENTRIES)}")
    return ENTRIES[name]


def load(name: str) -> Language:
    language: Language = import_module(entry(name).package + ".language").LANGUAGE
    return language


def name_for(path: str) -> str | None:
    """The language that a file's ending stands for."""
    for name, each in ENTRIES.items():
        if path.lower().endswith(each.endings):
            return name
    return None
