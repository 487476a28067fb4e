"""Patterns by their text, and when each is worth a regular expression.

A program can build any number of patterns around text of its own, and compiling one
costs as much as a hundred steps of `Matcher`. So a pattern with literal text starts as
a draft, and is compiled once it has taken that many steps.
"""

from __future__ import annotations

from operator import itemgetter
from typing import Final

from intopy.runtime.lua.core.bounded_cache import cache_for, recall, remember
from intopy.runtime.lua.patterns.pattern import NOT_LITERAL, Captures, Found, Pattern

STEPS_OF_COMPILING: Final = 100
STEPS_OF_A_SEARCH: Final = 3
# Either repays compiling in one `gsub` or `gmatch`.
_LONG_SUBJECT: Final = 4096
_MANY_MATCHES: Final = 8

known_patterns: Final[dict[str, Pattern]] = {}
# Hot paths ask this first. Under limits they are given other values for this name and
# for `compile_pattern`.
recall_pattern: Final = known_patterns.get
# Apart, so that a flood of patterns that are used once evicts none that is compiled.
_drafts: Final[dict[str, Pattern]] = {}


def compile_pattern(text: str) -> Pattern:
    drafts = cache_for(_drafts, len(text))
    known = cache_for(known_patterns, len(text)).get(text) or drafts.get(text)
    if known is not None:
        return known
    body = text.removeprefix("^")
    ends = body[-1:] == "$" and body[-2:] != "%$"
    if literal := _literal_text(body[:-1] if ends else body):
        return remember(drafts, text, _LiteralDraft(text, literal, ends))
    from intopy.runtime.lua.patterns.lazy_patterns import matcher_draft

    draft = matcher_draft(text)
    return compile_now(text) if draft is None else remember(drafts, text, draft)


def _literal_text(pattern: str) -> str:
    """The text that a pattern stands for, if it is plainly no more than text."""
    if "%" not in pattern:
        return pattern if NOT_LITERAL.isdisjoint(pattern) else ""
    for piece in f" {pattern}".split("%"):
        if not piece or piece[0].isalnum() or not NOT_LITERAL.isdisjoint(piece[1:]):
            return ""
    return pattern.replace("%", "")


def compile_now(text: str) -> Pattern:
    return recall(known_patterns, text, Pattern)


class Draft(Pattern):
    __slots__ = ("text", "needle")

    text: str
    # Every match contains it.
    needle: str

    is_text = never_fails = False
    verdicts = scanner = splitter = None

    def suited_to(self, subject: str) -> Pattern:
        if self.matches_once or (
            len(subject) < _LONG_SUBJECT and subject.count(self.needle) < _MANY_MATCHES
        ):
            return self
        return compile_now(self.text)


class _LiteralDraft(Draft):
    """Nothing but text, and perhaps anchors."""

    __slots__ = ("ends", "steps_left")

    capture_count = 0
    positions = ()
    captures = itemgetter(1)
    stride = 2
    captures_all = True

    def __init__(self, text: str, literal: str, ends: bool) -> None:
        self.text, self.needle, self.ends = text, literal, ends
        self.is_anchored = text[0] == "^"
        self.matches_once = self.is_anchored or ends
        self.literal = "" if self.matches_once else literal
        self.steps_left = STEPS_OF_COMPILING

    def search(self, subject: str, start: int, /) -> Found | None:
        self.steps_left -= STEPS_OF_A_SEARCH
        if self.steps_left < 0:
            return compile_now(self.text).search(subject, start)
        needle = self.needle
        if self.ends:
            last = len(subject) - len(needle)
            if last < start or (self.is_anchored and last > start):
                return None
            start = last
        if self.matches_once:
            if not subject.startswith(needle, start):
                return None
        elif (start := subject.find(needle, start)) < 0:
            return None
        end = start + len(needle)
        return Captures(subject, [start, start], [end, end])
