"""Drafts of the patterns that have more in them than text."""

from __future__ import annotations

from intopy.runtime.lua.patterns.cache import (
    STEPS_OF_A_SEARCH,
    STEPS_OF_COMPILING,
    Draft,
    compile_now,
)
from intopy.runtime.lua.patterns.items import (
    MARKS,
    Item,
    is_regular,
    parse_pattern,
)
from intopy.runtime.lua.patterns.matcher import Matcher
from intopy.runtime.lua.patterns.pattern import Found


def matcher_draft(text: str) -> Draft | None:
    """None without literal text, or if a start that is skipped might raise an error."""
    items = parse_pattern(text.removeprefix("^"))
    needle, earlier = "", 0
    for kind, members, _, _ in items:
        if kind == "one" and members.bit_count() == 1:
            needle += chr(members.bit_length() - 1)
        elif kind not in MARKS and kind != "frontier":
            if needle:
                break
            earlier |= members
    if needle and is_regular(items):
        return _MatcherDraft(text, items, needle, earlier)
    return None


class _Spent(Exception):
    pass


class _Allowance:
    """Not part of its draft, which would then be in a cycle with its matcher."""

    __slots__ = ("steps_left",)

    def __init__(self, steps: int) -> None:
        self.steps_left = steps

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise _Spent


class _MatcherDraft(Draft):
    """Runs `Matcher` only from where a match could reach the needle."""

    __slots__ = ("earlier", "spend", "match")

    literal = ""

    def __init__(self, text: str, items: list[Item], needle: str, earlier: int) -> None:
        self.text, self.needle = text, needle
        # The bytes that a match can have before its needle.
        self.earlier = earlier
        self.is_anchored = self.matches_once = text[0] == "^"
        # A longer pattern takes longer to compile.
        self.spend = _Allowance(STEPS_OF_COMPILING + 4 * len(items)).spend
        self.match = Matcher(items, self.spend).match
        self._describe_captures(items)

    def search(self, subject: str, start: int, /) -> Found | None:
        try:
            return self._interpret(subject, start)
        except _Spent:
            pass
        return compile_now(self.text).search(subject, start)

    def _interpret(self, subject: str, start: int) -> Found | None:
        self.spend(STEPS_OF_A_SEARCH)
        if self.is_anchored:
            return self.match(subject, start)
        while (last := subject.find(self.needle, start)) >= 0:
            first = last
            while first > start and self.earlier >> ord(subject[first - 1]) & 1:
                self.spend(1)
                first -= 1
            for offset in range(first, last + 1):
                self.spend(STEPS_OF_A_SEARCH)
                if found := self.match(subject, offset):
                    return found
            start = last + 1
        return None
