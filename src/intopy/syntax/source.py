"""A named text, and the lines and columns of its offsets."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Final

LINE_BREAK: Final = re.compile(r"\n\r?|\r\n?")
# `re` finds a literal several times faster.
_NEWLINE: Final = re.compile("\n")


@dataclass(frozen=True)
class Source:
    """With `is_bytes`, `text` holds one code point for each byte of the file."""

    name: str
    text: str
    is_bytes: bool = False
    # Which version of its language it is in, unless that is the usual one.
    dialect: str = ""

    @cached_property
    def line_starts(self) -> list[int]:
        breaks = LINE_BREAK if "\r" in self.text else _NEWLINE
        return [0, *map(re.Match.end, breaks.finditer(self.text))]

    def line_of(self, offset: int) -> int:
        """Lines count from 1."""
        return bisect_right(self.line_starts, offset)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column, both from 1; columns count characters, not bytes."""
        line = self.line_of(offset)
        before = self.text[self.line_starts[line - 1] : offset]
        return line, len(self.decode(before)) + 1

    def line_span(self, line: int) -> tuple[int, int]:
        """Where a line starts, and where it ends before its line break."""
        start = self.line_starts[line - 1]
        line_break = LINE_BREAK.search(self.text, start)
        return start, line_break.start() if line_break else len(self.text)

    def line_text(self, line: int) -> str:
        start, end = self.line_span(line)
        return self.decode(self.text[start:end])

    def decode(self, text: str) -> str:
        """A piece of this source as characters; bytes that aren't UTF-8 show as �."""
        if self.is_bytes:
            return text.encode("latin-1", "replace").decode("utf-8", "replace")
        return text
