"""Compiled Lua patterns, which look the same whichever engine runs them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import TYPE_CHECKING, Final, Protocol, TypeAlias

from intopy.runtime.lua.library.remembering import remember

if TYPE_CHECKING:
    import re

# `find` searches for a pattern that has none of these as plain text.
SPECIAL_CHARACTERS: Final = frozenset("^$*+?.([%-")

Capture: TypeAlias = str | int


class Found(Protocol):
    """Group 1 is the whole match if the pattern has no captures."""

    def __getitem__(self, group: int, /) -> str: ...
    def groups(self) -> tuple[str, ...]: ...
    def span(self) -> tuple[int, int]: ...
    def end(self, group: int = 0, /) -> int: ...


class Pattern:
    """With `charge`, matching reports its steps there, and so can be cut short."""

    __slots__ = (
        "is_text",
        "is_anchored",
        "capture_count",
        "positions",
        "search",
        "captures",
        "never_fails",
        "scanner",
        "splitter",
        "stride",
        "captures_all",
        "matches_once",
        "verdicts",
    )

    def __init__(self, text: str, charge: Callable[[int], None] | None = None) -> None:
        from intopy.runtime.lua.library.pattern_items import parse_pattern
        from intopy.runtime.lua.library.pattern_regex import (
            first_byte_verdicts,
            groups_of,
            translate,
        )

        self.is_text = SPECIAL_CHARACTERS.isdisjoint(text)
        self.is_anchored = text.startswith("^")
        items = parse_pattern(text.removeprefix("^"))
        self.capture_count = max((item.capture for item in items), default=0)
        self.positions = [item.capture for item in items if item.kind == "position"]

        regex = translate(items) if charge is None else None
        self.never_fails = regex is not None
        # No second match can end where the first did.
        self.matches_once = self.is_anchored or (
            regex is not None and bool(items) and items[-1].kind == "end"
        )
        self.verdicts = regex and first_byte_verdicts(items, self.is_anchored)
        self.search: Callable[[str, int], Found | None]
        if regex is None:
            from intopy.runtime.lua.library.pattern_matcher import Matcher

            matcher = Matcher(items, charge)
            self.search = matcher.match if self.is_anchored else matcher.search
        else:
            self.search = regex.match if self.is_anchored else regex.search

        # What `string.match` returns.
        self.captures: Callable[[Found], Capture | tuple[Capture, ...]]
        if self.capture_count > 1:
            is_native = regex is not None and not self.positions
            self.captures = groups_of if is_native else self._every_capture
        else:
            self.captures = _only_position if self.positions else itemgetter(1)

        # `re` goes from one match to the next as Lua does, unless a match is empty.
        consumes = any(item.kind in ("one", "+") for item in items)
        self.scanner: re.Pattern[str] | None = (
            regex if consumes and not self.is_anchored else None
        )
        # The same, if all captures are text. Its `split` gives this many pieces for
        # each match: the text before it, and then its captures.
        self.splitter = None if self.positions else self.scanner
        self.stride = (self.capture_count or 1) + 1
        # Whether its only group is the whole match.
        self.captures_all = not self.capture_count or (
            self.capture_count == 1
            and (items[0].kind, items[-1].kind) == ("open", "close")
        )

    def _every_capture(self, found: Found) -> tuple[Capture, ...]:
        captures: list[Capture] = [*found.groups()]
        for group in self.positions:
            captures[group - 1] = found.end(group) + 1
        return tuple(captures)

    def capture(self, found: Found, group: int) -> Capture:
        return found.end(group) + 1 if group in self.positions else found[group]

    def scan(self, subject: str, start: int) -> Iterator[Found]:
        """Each match in turn. None may end where the one before it did."""
        if self.scanner is not None:
            return self.scanner.finditer(subject, start)
        search, size, last_end = self.search, len(subject), -1

        def next_match() -> Found | None:
            nonlocal start, last_end
            while start <= size and (found := search(subject, start)) is not None:
                end = found.end()
                if end != last_end:
                    start = last_end = end
                    return found
                start += 1
            return None

        # Unlike a generator, this outlives an error, as Lua's iterator does.
        return iter(next_match, None)


def _only_position(found: Found) -> int:
    return found.end(1) + 1


# Hot paths look here first. Under limits they are given other values for both names.
known_patterns: Final[dict[str, Pattern]] = {}


def compile_pattern(text: str) -> Pattern:
    return known_patterns.get(text) or remember(known_patterns, text, Pattern(text))
