"""Compiled Lua patterns, which look the same whichever engine runs them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Final, Protocol, TypeAlias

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
        "is_anchored",
        "capture_count",
        "positions",
        "search",
        "captures",
        "never_fails",
        "scanner",
        "splitter",
    )

    def __init__(self, text: str, charge: Callable[[int], None] | None = None) -> None:
        from intopy.runtime.lua.library.pattern_items import parse_pattern
        from intopy.runtime.lua.library.pattern_regex import translate

        self.is_anchored = text.startswith("^")
        items = parse_pattern(text.removeprefix("^"))
        self.capture_count = max((item.capture for item in items), default=0)
        self.positions = [item.capture for item in items if item.kind == "position"]

        regex = translate(items) if charge is None else None
        self.never_fails = regex is not None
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
            self.captures = self._every_capture
        else:
            self.captures = _only_position if self.positions else itemgetter(1)

        # `re` goes from one match to the next as Lua does, unless a match is empty.
        consumes = any(item.kind in ("one", "+") for item in items)
        self.scanner: re.Pattern[str] | None = (
            regex if consumes and not self.is_anchored else None
        )
        # The same, if its only group is the whole match.
        captures_all = not self.capture_count or (
            self.capture_count == 1
            and (items[0].kind, items[-1].kind) == ("open", "close")
        )
        self.splitter = self.scanner if captures_all else None

    def _every_capture(self, found: Found) -> tuple[Capture, ...]:
        if not self.positions:
            return found.groups()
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


compile_pattern: Final = lru_cache(maxsize=1024)(Pattern)
