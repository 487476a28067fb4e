"""Carrying the author's comments and paragraphs across."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Final

from intopy.emit.comments import ElementComments
from intopy.languages.lua.annotations.docstrings import docstring_text
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.syntax import nodes
from intopy.syntax.source import LINE_BREAK, Source

_BLANK_LINE: Final = re.compile(r"(?:\n\r?+|\r\n?+)[ \t]*[\r\n]")
# The third dash of a documentation comment.
_DOC_MARK: Final = re.compile(r"\A-(?!-)")


class CommentCursor:
    """Moves through the source, giving each comment once."""

    def __init__(self, source: Source, comments: list[nodes.Comment] | None) -> None:
        self._source = source
        self.is_kept = comments is not None
        self._waiting = list(reversed(comments or ()))
        # Where the last statement or comment ended; None at the start of a block.
        self._reached: int | None = None

    def open_block(self) -> None:
        self._reached = None

    def before(self, offset: int) -> list[ir.Statement]:
        """The comments that start before an offset, and the gaps between them."""
        statements: list[ir.Statement] = []
        while self._waiting and self._waiting[-1].start < offset:
            comment = self._waiting.pop()
            statements += self.gap_before(comment.start)
            statements.append(ir.Comment(0, self._text(comment)))
            self._reached = max(comment.end, self._reached or 0)
        return statements

    def gap_before(self, offset: int) -> list[ir.Statement]:
        text, reached = self._source.text, self._reached
        if reached is not None and _BLANK_LINE.search(text, reached, offset):
            self._reached = offset
            return [ir.Comment(0, None)]
        return []

    def above(self, offset: int) -> tuple[list[ir.Statement], str | None]:
        """What precedes a function: comments, and a docstring of those touching it."""
        count = 0
        while count < len(self._waiting) and self._waiting[-1 - count].start < offset:
            count += 1
        touching: list[nodes.Comment] = []
        start = offset
        for comment in self._waiting[len(self._waiting) - count :]:
            if _BLANK_LINE.search(self._source.text, comment.end, start):
                break
            touching.insert(0, comment)
            start = comment.start
        statements = self.before(start) + self.gap_before(start)
        del self._waiting[len(self._waiting) - len(touching) :]
        return statements, self._prose(touching) if touching else None

    def opening(self, offset: int, is_function: bool) -> str | None:
        """The file's first comments as a docstring. Its code starts at `offset`."""
        text = self._source.text
        paragraphs: list[list[nodes.Comment]] = []
        for comment in self._waiting[self._span(0, offset)[0] :][::-1]:
            end = paragraphs[-1][-1].end if paragraphs else None
            if end is None or _BLANK_LINE.search(text, end, comment.start):
                paragraphs.append([])
            paragraphs[-1].append(comment)
        if paragraphs and not _BLANK_LINE.search(text, paragraphs[-1][-1].end, offset):
            # It touches the first statement, and is about that unless it is a heading.
            span = paragraphs[0][0].start, paragraphs[0][-1].end
            if is_function or paragraphs[1:] or not LINE_BREAK.search(text, *span):
                paragraphs.pop()
        del self._waiting[len(self._waiting) - sum(map(len, paragraphs)) :]
        return "\n\n".join(map(self._prose, paragraphs)) or None

    def _prose(self, comments: list[nodes.Comment]) -> str:
        return docstring_text(self._source.decode(comment.text) for comment in comments)

    def among(
        self, start: int, parts: Sequence[nodes.Node], end: int
    ) -> list[ElementComments]:
        """The comments of each part of a list, then of its end; or none at all."""
        if not self._waiting or self._waiting[-1].start >= end:
            return []
        listed: list[ElementComments] = []
        for part in (*parts, None):
            low, high = self._span(start, end if part is None else part.start)
            found = self._waiting[low:high][::-1]
            if (
                listed
                and found
                and not LINE_BREAK.search(self._source.text, start, found[0].end)
            ):
                listed[-1] = ElementComments(listed[-1].above, self._text(found.pop(0)))
                low = high - 1 if _is_function(part) else low
            elif _is_function(part):
                low = high
            # Those above a function are left for its `def`.
            del self._waiting[low:high]
            listed.append(
                ElementComments([] if _is_function(part) else [*map(self._text, found)])
            )
            start = end if part is None else part.end
        return listed if any(each.above or each.beside for each in listed) else []

    def _span(self, start: int, end: int) -> tuple[int, int]:
        """Where the comments between two offsets wait."""
        low = bisect_left(self._waiting, 1 - end, key=lambda each: -each.start)
        return low, bisect_left(self._waiting, 1 - start, key=lambda each: -each.start)

    def after(self, statement: nodes.Node, has_code: bool) -> list[ir.Statement]:
        """The comment on the line where a statement ends."""
        self._reached = statement.end
        if not self._waiting:
            return []
        comment = self._waiting[-1]
        between = self._source.text[
            statement.end : min(comment.start, statement.end + 200)
        ]
        if between.strip(" \t;") or comment.start > statement.end + 200:
            return []
        self._waiting.pop()
        self._reached = comment.end
        text = self._text(comment)
        return [ir.Comment(0, text, has_code and not LINE_BREAK.search(text))]

    def _text(self, comment: nodes.Comment) -> str:
        text = self._source.decode(comment.text)
        if comment.is_long:
            return text.strip("\r\n")
        return _DOC_MARK.sub("", text)


def _is_function(part: nodes.Node | None) -> bool:
    return type(part.value if type(part) is nodes.Field else part) is nodes.Function
