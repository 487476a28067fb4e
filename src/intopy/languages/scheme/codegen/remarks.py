"""Carrying the source's comments to the statements that they stand beside."""

from __future__ import annotations

import ast
from collections import deque
from inspect import cleandoc

from intopy.emit import comments
from intopy.languages.scheme.reading import Place


def _text(place: Place) -> str:
    text = place.source.text[place.start : place.end]
    if text.startswith("#|"):
        return cleandoc(text[2:-2])
    return text.lstrip(";").removeprefix(" ")


def _lines(place: Place) -> tuple[int, int]:
    return place.source.line_of(place.start), place.source.line_of(place.end - 1)


def _is_alone(place: Place) -> bool:
    start = place.source.line_starts[_lines(place)[0] - 1]
    return not place.source.text[start : place.start].strip()


class Remarks:
    def __init__(self, places: list[Place]) -> None:
        self._waiting = deque(
            each for each in places if not _text(each).startswith("#!")
        )

    def _take(self, place: Place | None) -> list[Place]:
        """Those that begin before the end of a place's first line."""
        taken = []
        while self._waiting and place and self._waiting[0].source is place.source:
            if _lines(self._waiting[0])[0] > _lines(place)[0]:
                break
            taken.append(self._waiting.popleft())
        return taken

    def before(self, place: Place | None) -> list[ast.stmt]:
        return self._written(self._take(place), place)

    def around_function(self, place: Place | None) -> tuple[list[ast.stmt], str]:
        """The comments to go above it, and its docstring: those that touch it."""
        taken, line = self._take(place), _lines(place)[0] if place else 0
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
    def _written(taken: list[Place], place: Place | None) -> list[ast.stmt]:
        statements: list[ast.stmt] = []
        for remark, following in zip(taken, [*taken[1:], place], strict=False):
            statements += comments.comment(_text(remark))
            if following is None or _lines(following)[0] > _lines(remark)[1] + 1:
                statements.append(comments.blank_line())
        return statements
