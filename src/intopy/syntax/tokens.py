"""Tokens, a lexer driven by one regular expression, and a cursor for parsers."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, compress, count, repeat
from operator import sub
from typing import Generic, TypeVar

from intopy.runtime.scanning import Scanner, end_offsets
from intopy.syntax.source import Source

Kind = TypeVar("Kind", bound=str)


@dataclass(frozen=True, slots=True)
class Token(Generic[Kind]):
    """`start` and `end` are offsets into the source text; `line` is its first."""

    kind: Kind
    text: str
    start: int
    end: int
    line: int


@dataclass(frozen=True, slots=True)
class TokenTable(Generic[Kind]):
    """Tokens as parallel lists, which costs far less than an object for each."""

    source: Source
    kinds: list[Kind]
    texts: list[str]
    starts: list[int]
    ends: list[int]

    def __iter__(self) -> Iterator[Token[Kind]]:
        lines = map(self.source.line_of, self.starts)
        return map(Token, self.kinds, self.texts, self.starts, self.ends, lines)

    def only(self, kind: Kind) -> "TokenTable[Kind]":
        return self._select([other == kind for other in self.kinds])

    def without(self, kind: Kind) -> "TokenTable[Kind]":
        return self._select([other != kind for other in self.kinds])

    def _select(self, wanted: list[bool]) -> "TokenTable[Kind]":
        return TokenTable(
            self.source,
            list(compress(self.kinds, wanted)),
            list(compress(self.texts, wanted)),
            list(compress(self.starts, wanted)),
            list(compress(self.ends, wanted)),
        )


class Lexer(Scanner[Kind]):
    """A `Scanner` that takes a `Source`, and also gives each token's offsets."""

    def scan(self, source: Source) -> TokenTable[Kind]:
        """Every token, the last being the end of the file."""
        kinds, texts, gaps = self.cut(source.text)
        ends = end_offsets(texts, gaps)
        starts = list(map(sub, ends, map(len, texts)))
        return TokenTable(source, kinds, texts, starts, ends)


class TokenCursor(Generic[Kind]):
    """A position among tokens. A parser's hot paths may read the lists directly."""

    def __init__(self, table: TokenTable[Kind]) -> None:
        self.source = table.source
        self.kinds = table.kinds
        self.texts = table.texts
        self.starts = table.starts
        self.ends = table.ends
        # The line on which each token ends.
        self.lines = _lines_of(self.ends, self.source)
        self.last = len(self.kinds) - 1
        self.position = 0

    def token(self, index: int) -> Token[Kind]:
        """The token at `index`, or the end of the file for any index outside."""
        if not 0 <= index < self.last:
            index = self.last
        start = self.starts[index]
        line = self.source.line_of(start)
        return Token(
            self.kinds[index], self.texts[index], start, self.ends[index], line
        )

    def peek(self, ahead: int = 0) -> Token[Kind]:
        return self.token(self.position + ahead)

    def advance(self) -> Token[Kind]:
        """Takes the current token, and stays put at the end of the file."""
        token = self.peek()
        if self.position < self.last:
            self.position += 1
        return token

    def accept(self, kind: Kind) -> bool:
        """Takes the current token if it is of this kind, which must not be "eof"."""
        if self.kinds[self.position] == kind:
            self.position += 1
            return True
        return False

    def starts_line(self, index: int) -> bool:
        return index == 0 or self.lines[index - 1] < self.token(index).line

    def indentation(self, index: int) -> int:
        """The width of the white space that opens the line of a token."""
        start = self.source.line_starts[self.token(index).line - 1]
        margin = _MARGIN.match(self.source.text, start)
        return len(margin[0].expandtabs(4)) if margin else 0


def _lines_of(offsets: list[int], source: Source) -> list[int]:
    """The line of each ascending offset, with one search for each line."""
    firsts = [*map(bisect_left, repeat(offsets), source.line_starts), len(offsets)]
    sizes = map(sub, firsts[1:], firsts)
    return list(chain.from_iterable(map(repeat, count(1), sizes)))


_MARGIN = re.compile(r"[ \t]+")
