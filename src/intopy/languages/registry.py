"""The languages that intopy knows. Each is loaded when it is first used.

To add one, write a package whose `language` module defines `LANGUAGE`, and list it in
`ENTRIES`. An outside package names its `Entry` in an `intopy.languages` entry point.

A language's name may end in a dialect, as "lua:5.1" does. So whatever passes a name
along, or keys a cache on it, serves every dialect.
"""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from collections.abc import (
        Callable,
        Collection,
        Iterable,
        Iterator,
        Mapping,
        Sequence,
    )
    from pathlib import Path
    from types import CodeType
    from typing import Protocol

    from intopy.emit.ports import Porter, Run
    from intopy.emit.translation import Options, Translation
    from intopy.syntax.diagnostics import Diagnostic, SourceError
    from intopy.syntax.source import Source

    # A `Language` may have this as its method `check`: given sources and the globals of
    # their host, the findings for each. Without it, `intopy check` only parses.
    Check = Callable[
        [Sequence[Source], Collection[str]], Iterable[Sequence[Diagnostic]]
    ]

    class Session(Protocol):
        """What `intopy repl` needs. An input is UTF-8, with no final line break.

        All calls come from one thread, which has the deep stack of a main program.
        """

        def is_complete(self, data: bytes) -> bool:
            """False only if more lines could make it valid."""

        def translate(self, data: bytes, options: Options) -> Translation:
            """Raises `SourceError`. Only a direct translation will be run."""

        def execute(self, code: CodeType, sites: bytes) -> bool:
            """Runs the latest translation, prints its value or failure, and tells
            whether it succeeded. Ctrl-C raises `KeyboardInterrupt` in it, which it
            lets pass. It raises `SystemExit` to end the session.
            """

        def close(self) -> None: ...

    # A `Language` may have this as its method `session`. Without it, each input is a
    # program by itself. An attribute `highlighter` may name its lexer in Pygments.
    OpenSession = Callable[[], Session]

    # A `Language` may have this as its method `dump_ir`: a source's intermediate
    # representation as text, with no final line break. Raises `SourceError`.
    DumpIR = Callable[[Source], str]

    # A `Language` may have this as its method `port`: given a project's folder, its
    # sources by their paths from there, and the runs. Raises `SourceError`.
    Port = Callable[[Path, Mapping[str, bytes], Sequence[Run]], Porter]

    # A `Language` may have this as its method `in_dialect`: the same language in
    # another of its versions. Raises `ValueError` for one that it lacks.
    InDialect = Callable[[str], "Language"]

    # A `Language` may have this as its method `advise`: an error with any hints that
    # are too slow to find unless a person will read them.
    Advise = Callable[[SourceError], SourceError]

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
        """What the commands need. An invalid source raises `SourceError`."""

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
        # An outside package's version, which is part of the cache's key.
        self.version = ""


ENTRIES: Final = {
    "lua": Entry("intopy.languages.lua", ".lua"),
    "scheme": Entry("intopy.languages.scheme", ".scm", ".sld", ".ss"),
    "klua": Entry("intopy.languages.klua", ".klua"),
    "monkey": Entry("intopy.languages.monkey", ".monkey", ".gorilla"),
    "namelist": Entry("intopy.languages.namelist", ".names"),
    "grammar": Entry("intopy.languages.grammar", ".gram"),
}
# For standard input and `-e`, which have no ending to go by.
DEFAULT: Final = "lua"
# Listed here too, since asking Lua's runtime would load it for every language.
LUA_VERSIONS: Final = ("5.1", "5.2", "5.3", "5.4", "5.5", "jit")
USUAL_LUA: Final = "5.4"


@cache
def outside_entries() -> dict[str, Entry]:
    """Looking for them is slow, so it waits until no built-in language will do."""
    import sys
    from importlib.metadata import entry_points

    found = {}
    for point in entry_points(group="intopy.languages"):
        try:
            loaded = point.load()
            if not isinstance(loaded, Entry) or not loaded.endings:
                raise TypeError(f"{point.value} is not an Entry with an ending")
        except Exception as error:
            # One broken package must not take the other languages with it.
            print(f"intopy: ignoring language {point.name}: {error}", file=sys.stderr)
            continue
        loaded.version = point.dist.version if point.dist else ""
        if point.name not in ENTRIES:
            found[point.name] = loaded
    return found


class Names:
    """The names of all languages, as argparse's `choices`."""

    def __contains__(self, name: object) -> bool:
        return name in ENTRIES or name in outside_entries()

    def __iter__(self) -> Iterator[str]:
        return iter([*ENTRIES, *outside_entries()])


def entry(name: str) -> Entry:
    name = without_dialect(name)
    if name not in Names():
        raise ValueError(f"unknown language {name!r}; choose from {', '.join(Names())}")
    return ENTRIES.get(name) or outside_entries()[name]


def load(name: str) -> Language:
    language: Language = import_module(entry(name).package + ".language").LANGUAGE
    if not (dialect := dialect_of(name)):
        return language
    in_dialect: InDialect | None = getattr(language, "in_dialect", None)
    if in_dialect is None:
        raise ValueError(f"{without_dialect(name)} has only one version")
    return in_dialect(dialect)


def without_dialect(name: str) -> str:
    return name.partition(":")[0]


def dialect_of(name: str) -> str:
    return name.partition(":")[2]


def with_lua(name: str, version: str | None) -> str:
    """A language's name, with the chosen version if it is Lua. Raises `ValueError`."""
    if version is not None and version not in LUA_VERSIONS:
        choices = ", ".join(map(repr, LUA_VERSIONS))
        raise ValueError(f"unknown version of Lua {version!r}; choose from {choices}")
    return name if name != "lua" or version in (None, USUAL_LUA) else f"lua:{version}"


def advised(error: SourceError) -> SourceError:
    """A source with no ending, such as standard input, counts as the default's."""
    language = load(name_for(error.source.name) or DEFAULT)
    advise: Advise | None = getattr(language, "advise", None)
    return error if advise is None else advise(error)


def name_for(path: str) -> str | None:
    """The language that a file's ending stands for."""
    return _name_among(ENTRIES, path) or _name_among(outside_entries(), path)


def _name_among(entries: dict[str, Entry], path: str) -> str | None:
    for name, each in entries.items():
        if path.lower().endswith(each.endings):
            return name
    return None
