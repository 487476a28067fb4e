"""`intopy tokens`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from intopy.cli.common import add_language_option, language_of, read_source, show
from intopy.languages import registry

if TYPE_CHECKING:
    from intopy.syntax.source import Source

SUMMARY = "list a source's tokens"
EXAMPLES = """\
examples:
  intopy tokens game.lua
  echo 'x = 1' | intopy tokens -"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file, or - for standard input")
    add_language_option(parser)


def execute(options: Namespace) -> int:
    language = language_of(options.file, options.lang, options.lua)
    source = read_source(options.file, language)
    positions = _Positions(source)
    lines = []
    try:
        for token in registry.load(language).tokenize(source):
            span = f"{positions.at(token.start)}-{positions.at(token.end)}:"
            lines.append(f"{span:<19} {token.kind:<14} {source.decode(token.text)!r}\n")
    finally:
        show("".join(lines))
    return 0


class _Positions:
    """Lines, and columns from 0, for ascending offsets. Each byte is counted once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._offset = self._column = 0

    def at(self, offset: int) -> str:
        source = self._source
        line = source.line_of(offset)
        if source.line_starts[line - 1] > self._offset:
            self._offset, self._column = source.line_starts[line - 1], 0
        self._column += len(source.decode(source.text[self._offset : offset]))
        self._offset = offset
        return f"{line},{self._column}"
