"""Carrying the author's comments and paragraphs across."""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Final

from intopy.emit.comments import (
    ElementComments,
    attach_comments,
    blank_line,
    comment,
    docstring,
    elements_of,
    trailing_comment,
)
from intopy.languages.lua.annotations.docstrings import docstring_text
from intopy.languages.lua.syntax import nodes
from intopy.syntax.source import LINE_BREAK, Source

_BLANK_LINE: Final = re.compile(r"(?:\n\r?+|\r\n?+)[ \t]*[\r\n]")
# The third dash of a documentation comment.
_DOC_MARK: Final = re.compile(r"\A-(?!-)")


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
        return statements, docstring(self._prose(touching)) if touching else None

    def opening(self, offset: int, is_function: bool) -> ast.stmt | None:
        """The file's first comments as a docstring. Its code starts at `offset`."""
        text = self._source.text
        paragraphs: list[list[nodes.Comment]] = []
        for remark in self._waiting[self._span(0, offset)[0] :][::-1]:
            end = paragraphs[-1][-1].end if paragraphs else None
            if end is None or _BLANK_LINE.search(text, end, remark.start):
                paragraphs.append([])
            paragraphs[-1].append(remark)
        if paragraphs and not _BLANK_LINE.search(text, paragraphs[-1][-1].end, offset):
            # It touches the first statement, and is about that unless it is a heading.
            span = paragraphs[0][0].start, paragraphs[0][-1].end
            if is_function or paragraphs[1:] or not LINE_BREAK.search(text, *span):
                paragraphs.pop()
        del self._waiting[len(self._waiting) - sum(map(len, paragraphs)) :]
        return docstring("\n\n".join(map(self._prose, paragraphs)))

    def _prose(self, remarks: list[nodes.Comment]) -> str:
        return docstring_text(self._source.decode(remark.text) for remark in remarks)

    def among(
        self, start: int, parts: Sequence[nodes.Node], end: int
    ) -> list[ElementComments]:
        """The comments of each part of a list, then of its end; or none at all."""
        if not self._waiting or self._waiting[-1].start >= end:
            return []
        notes: list[ElementComments] = []
        for part in (*parts, None):
            low, high = self._span(start, end if part is None else part.start)
            found = self._waiting[low:high][::-1]
            if (
                notes
                and found
                and not LINE_BREAK.search(self._source.text, start, found[0].end)
            ):
                notes[-1] = ElementComments(notes[-1].above, self._text(found.pop(0)))
                low = high - 1 if _is_function(part) else low
            elif _is_function(part):
                low = high
            # Those above a function are left for its `def`.
            del self._waiting[low:high]
            notes.append(
                ElementComments([] if _is_function(part) else [*map(self._text, found)])
            )
            start = end if part is None else part.end
        return notes if any(n.above or n.beside for n in notes) else []

    def _span(self, start: int, end: int) -> tuple[int, int]:
        """Where the comments between two offsets wait."""
        low = bisect_left(self._waiting, 1 - end, key=lambda each: -each.start)
        return low, bisect_left(self._waiting, 1 - start, key=lambda each: -each.start)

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
        text = self._source.decode(remark.text)
        if remark.is_long:
            return text.strip("\r\n")
        return _DOC_MARK.sub("", text)


def _is_function(part: nodes.Node | None) -> bool:
    return type(part.value if type(part) is nodes.Field else part) is nodes.Function


def attach(call: ast.Call, parts: list[ast.expr], notes: list[ElementComments]) -> None:
    """Gives a call what `among` found, given the Python of each part."""
    holders: dict[ast.expr, ast.Call | ast.Tuple] = {}
    for keyword in call.keywords:
        if type(keyword.value) is ast.Tuple:
            holders.update(dict.fromkeys(keyword.value.elts, keyword.value))
    holders.update(dict.fromkeys(elements_of(call), call))
    for part, note in zip([*parts, call], notes, strict=True):
        attach_comments(holders.get(part, call), part, note)
