"""Carrying the source's comments to the statements that they stand beside."""

from __future__ import annotations

import ast
from collections import deque
from inspect import cleandoc

from intopy.emit import comments
from intopy.languages.scheme.reading import Span


def _text(span: Span) -> str:
    text = span.source.text[span.start : span.end]
    if text.startswith("#|"):
        return cleandoc(text[2:-2])
    return text.lstrip(";").removeprefix(" ")


def _lines(span: Span) -> tuple[int, int]:
    return span.source.line_of(span.start), span.source.line_of(span.end - 1)


def _is_alone(span: Span) -> bool:
    start = span.source.line_starts[_lines(span)[0] - 1]
    return not span.source.text[start : span.start].strip()


class CommentQueue:
    def __init__(self, spans: list[Span]) -> None:
        self._waiting = deque(
            each for each in spans if not _text(each).startswith("#!")
        )

    def _take(self, span: Span | None) -> list[Span]:
        """Those that begin before the end of a span's first line."""
        taken = []
        while self._waiting and span and self._waiting[0].source is span.source:
            if _lines(self._waiting[0])[0] > _lines(span)[0]:
                break
            taken.append(self._waiting.popleft())
        return taken

    def before(self, span: Span | None) -> list[ast.stmt]:
        return self._written(self._take(span), span)

    def around_function(self, span: Span | None) -> tuple[list[ast.stmt], str]:
        """The comments to go above it, and its docstring: those that touch it."""
        taken, line = self._take(span), _lines(span)[0] if span else 0
        touching: list[str] = []
        while taken and _lines(taken[-1])[1] >= line - 1:
            if _lines(taken[-1])[1] < line and not _is_alone(taken[-1]):
                break
            line = _lines(taken[-1])[0]
            touching.append(_text(taken.pop()))
        return self._written(taken, None), "\n".join(reversed(touching))

    def remaining(self) -> list[ast.stmt]:
        return self._written(list(self._waiting), None)

    @staticmethod
    def _written(taken: list[Span], span: Span | None) -> list[ast.stmt]:
        statements: list[ast.stmt] = []
        for comment, following in zip(taken, [*taken[1:], span], strict=False):
            statements += comments.comment(_text(comment))
            if following is None or _lines(following)[0] > _lines(comment)[1] + 1:
                statements.append(comments.blank_line())
        return statements
