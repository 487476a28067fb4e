"""Carrying the author's comments and paragraphs across."""

from __future__ import annotations

import ast
import re
from typing import Final

from intopy.emit.comments import blank_line, comment, docstring, trailing_comment
from intopy.languages.lua import nodes
from intopy.syntax.source import LINE_BREAK, Source

_BLANK_LINE: Final = re.compile(r"(?:\n\r?+|\r\n?+)[ \t]*[\r\n]")


class Remarks:
    """A cursor that moves through the source, giving each comment once."""

    def __init__(self, source: Source, comments: list[nodes.Comment] | None) -> None:
        self._source = source
        self.is_kept = comments is not None
        self._waiting = list(reversed(comments or ()))
        # Where the last statement or comment ended; None at the start of a block.
        self._reached: int | None = None

    def open_block(self) -> None:
        self._reached = None

    def before(self, offset: int) -> list[ast.stmt]:
        """The comments that start before an offset, and the gaps between them."""
        statements: list[ast.stmt] = []
        while self._waiting and self._waiting[-1].start < offset:
            remark = self._waiting.pop()
            statements += self.gap_before(remark.start)
            statements += comment(self._text(remark))
            self._reached = max(remark.end, self._reached or 0)
        return statements

    def gap_before(self, offset: int) -> list[ast.stmt]:
        text, reached = self._source.text, self._reached
        if reached is not None and _BLANK_LINE.search(text, reached, offset):
            self._reached = offset
            return [blank_line()]
        return []

    def above(self, offset: int) -> tuple[list[ast.stmt], ast.stmt | None]:
        """What precedes a function: comments, and a docstring of those touching it."""
        count = 0
        while count < len(self._waiting) and self._waiting[-1 - count].start < offset:
            count += 1
        touching: list[nodes.Comment] = []
        start = offset
        for remark in self._waiting[len(self._waiting) - count :]:
            if _BLANK_LINE.search(self._source.text, remark.end, start):
                break
            touching.insert(0, remark)
            start = remark.start
        statements = self.before(start) + self.gap_before(start)
        del self._waiting[len(self._waiting) - len(touching) :]
        lines = [self._text(remark).lstrip("-") for remark in touching]
        return statements, docstring("\n".join(lines))

    def after(self, statement: nodes.Node, is_simple: bool) -> list[ast.stmt]:
        """The comment on the line where a statement ends."""
        self._reached = statement.end
        if not self._waiting:
            return []
        remark = self._waiting[-1]
        between = self._source.text[
            statement.end : min(remark.start, statement.end + 200)
        ]
        if between.strip(" \t;") or remark.start > statement.end + 200:
            return []
        self._waiting.pop()
        self._reached = remark.end
        text = self._text(remark)
        if is_simple and not LINE_BREAK.search(text):
            return [trailing_comment(text)]
        return comment(text)

    def _text(self, remark: nodes.Comment) -> str:
        text = self._source.legible(remark.text)
        return text.strip("\r\n") if remark.is_long else text
