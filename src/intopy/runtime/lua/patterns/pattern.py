"""Compiled Lua patterns, which look the same whichever engine runs them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Final, TypeAlias

from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.patterns.matches import Found

if TYPE_CHECKING:
    import re

    from intopy.runtime.lua.core.meter import Meter
    from intopy.runtime.lua.patterns.items import Item

# `find` searches for a pattern that has none of these as plain text.
SPECIAL_CHARACTERS: Final = frozenset("^$*+?.([%-")
NOT_LITERAL: Final = SPECIAL_CHARACTERS | {")", "\0"}

Capture: TypeAlias = str | int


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
        "first_byte_results",
        "required",
    )

    captures: Callable[[Found], Capture | tuple[Capture, ...]]

    def __init__(
        self,
        text: str,
        charge: Callable[[int], None] | None = None,
        meter: Meter | None = None,
    ) -> None:
        # Imported here, so that a program with no patterns starts without `re`.
        from intopy.runtime.lua.patterns.items import parse_pattern
        from intopy.runtime.lua.patterns.regex import (
            find_first_byte_results,
            groups_of,
            required_text,
            translate,
        )

        self.is_text = SPECIAL_CHARACTERS.isdisjoint(text)
        self.is_anchored = text.startswith("^")
        items = parse_pattern(text.removeprefix("^"))
        self._describe_captures(items)

        regex = translate(items) if charge is None else None
        self.never_fails = regex is not None
        consumes = any(item.kind in ("one", "+") for item in items)
        # No second match can end where the first did, in any version.
        self.matches_once = self.is_anchored or (
            regex is not None and consumes and items[-1].kind == "end"
        )
        # For some first bytes of the subject, whether there is a match of that byte.
        self.first_byte_results = regex and find_first_byte_results(
            items, self.is_anchored
        )
        # A search fails in a subject that lacks this, and `in` is quicker to say so.
        self.required = required_text(items) if regex and not self.is_anchored else ""
        self.search: Callable[[str, int], Found | None]
        if regex is None:
            from intopy.runtime.lua.patterns.matcher import Matcher

            matcher = Matcher(items, charge, meter)
            self.search = matcher.match if self.is_anchored else matcher.search
        else:
            self.search = regex.match if self.is_anchored else regex.search
            if self.capture_count > 1 and not self.positions:
                self.captures = groups_of

        # `re` goes from one match to the next as Lua does, unless a match is empty.
        self.scanner: re.Pattern[str] | None = (
            regex if consumes and not self.is_anchored else None
        )
        # The same, if all captures are text.
        self.splitter = None if self.positions else self.scanner

    def _describe_captures(self, items: list[Item]) -> None:
        from intopy.runtime.lua.patterns.items import count_captures

        self.capture_count = count_captures(items)
        self.positions: Sequence[int] = [
            item.capture for item in items if item.kind == "position"
        ]
        # What `string.match` returns.
        if self.capture_count > 1:
            self.captures = partial(_every_capture, self.positions)
        else:
            self.captures = _only_position if self.positions else itemgetter(1)
        # A `splitter` gives this many pieces for each match: the text before it, and
        # then its captures.
        self.stride = (self.capture_count or 1) + 1
        # Whether its only group is the whole match.
        self.captures_all = not self.capture_count or (
            self.capture_count == 1
            and (items[0].kind, items[-1].kind) == ("open", "close")
        )

    def capture(self, found: Found, group: int) -> Capture:
        return found.end(group) + 1 if group in self.positions else found[group]

    def scan(self, subject: str, start: int) -> Iterator[Found]:
        """Each match in turn. In most versions, none ends where the one before did."""
        if self.scanner is not None:
            return self.scanner.finditer(subject, start)
        search, size, last_end = self.search, len(subject), -1
        repeats = current_state().version.repeats_matches

        def next_match() -> Found | None:
            nonlocal start, last_end
            while start <= size and (found := search(subject, start)) is not None:
                begin, end = found.span()
                if repeats:
                    start = end + (begin == end)
                    return found
                if end != last_end:
                    start = last_end = end
                    return found
                start += 1
            return None

        # Unlike a generator, this outlives an error, as Lua's iterator does.
        return iter(next_match, None)


def _every_capture(positions: Sequence[int], found: Found) -> tuple[Capture, ...]:
    captures: list[Capture] = [*found.groups()]
    for group in positions:
        captures[group - 1] = found.end(group) + 1
    return tuple(captures)


def _only_position(found: Found) -> int:
    return found.end(1) + 1
