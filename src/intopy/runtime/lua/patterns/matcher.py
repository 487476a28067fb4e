"""A backtracking matcher, for `%b`, for malformed patterns, and to count steps."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, assert_never

from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.patterns.items import (
    CAPTURE_MARKS,
    MAX_DEPTH,
    Item,
    count_captures,
)
from intopy.runtime.lua.patterns.matches import Captures, Found
from intopy.runtime.lua.patterns.regex import (
    compile_regex,
    set_expression,
    translate,
    translate_unnested,
)

if TYPE_CHECKING:
    from intopy.runtime.lua.core.meter import Meter


@lru_cache(maxsize=256)
def _set_regex(members: int, repeat: str = "") -> re.Pattern[str]:
    return compile_regex(set_expression(members) + repeat)


def _first_byte(items: list[Item]) -> re.Pattern[str] | None:
    for item in items[:MAX_DEPTH]:
        if item.kind in ("one", "+", "balance"):
            return _set_regex(item.members)
        if item.kind not in ("open", "position"):
            break
    return None


def _regular_start(items: list[Item]) -> re.Pattern[str] | None:
    """Matches the leading items, as far as `re` can and no error may come."""
    start: list[Item] = []
    for item in items[:MAX_DEPTH]:
        if item.kind == "balance":
            start.append(Item("one", item.members))
        if item.kind in ("balance", "reference", "error"):
            break
        if item.kind not in CAPTURE_MARKS:
            start.append(item)
    return translate(start)


class Matcher:
    """Reports its steps to `charge`, which may raise, and its captures to `meter`."""

    def __init__(
        self,
        items: list[Item],
        charge: Callable[[int], None] | None = None,
        meter: Meter | None = None,
    ) -> None:
        self.items = items
        self.meter = meter
        self.charge = charge
        self.capture_count = count_captures(items)
        # Finds where a match may start. `re` can't count steps, so limits allow a byte.
        self.opening = _first_byte(items) if charge else _regular_start(items)
        self.unnested = None if charge else translate_unnested(items)

    def search(self, subject: str, start: int, /) -> Found | None:
        opening = self.opening
        while start <= len(subject):
            if opening is not None:
                candidate = opening.search(subject, start)
                reached = len(subject) if candidate is None else candidate.start()
                if self.charge is not None:
                    self.charge(reached - start)
                elif candidate is None:
                    return None
                start = reached
            found = self.match(subject, start)
            if found is not None:
                return found
            start += 1
        return None

    def match(self, subject: str, start: int, /) -> Found | None:
        if self.unnested is not None:
            regex, nesting = self.unnested
            if nesting.match(subject, start) is None:
                return regex.match(subject, start)
        items, charge, size = self.items, self.charge, len(subject)
        # No capture is ever undone: going forward again overwrites it.
        starts = [start] * ((self.capture_count or 1) + 1)
        ends = [-1] * len(starts)
        # Where to resume: the next item, the depth, the set that a lazy repeat must
        # take each further byte from, and the offsets still to try.
        choices: list[tuple[int, int, int, range]] = []
        index, offset, depth = 0, start, 0
        while True:
            if depth > MAX_DEPTH:
                raise library_error("pattern too complex")
            if index == len(items):
                ends[0] = offset
                if not self.capture_count:
                    ends[1] = offset
                elif self.meter is not None and len(ends) > 2:
                    # Captures nest, so together they may be far longer than the match.
                    self.meter.reserve(max(sum(ends[1:]) - sum(starts[1:]), 0))
                return Captures(subject, starts, ends)
            kind, members, capture, text = items[index]
            index += 1
            is_member = offset < size and members >> ord(subject[offset]) & 1
            following = offset
            match kind:
                case "one":
                    following = offset + 1 if is_member else -1
                case "?":
                    if is_member:
                        choices.append((index, depth, 0, range(offset, offset + 1)))
                        following += 1
                        depth += 1
                case "*" | "+":
                    if is_member:
                        depth += 1
                        run = _set_regex(members, "*").match(subject, offset)
                        following = run.end() if run else offset
                        shorter = range(following - 1, offset - (kind == "*"), -1)
                        choices.append((index, depth, 0, shorter))
                    elif kind == "+":
                        following = -1
                case "-":
                    if is_member:
                        depth += 1
                        longer = range(offset + 1, size + 1)
                        choices.append((index, depth, members, longer))
                case "open":
                    starts[capture] = offset
                    depth += 1
                case "close":
                    ends[capture] = offset
                    depth += 1
                case "position":
                    starts[capture] = ends[capture] = offset
                    depth += 1
                case "reference":
                    if self.meter is not None:
                        self.meter.scan(max(ends[capture] - starts[capture], 0))
                    earlier = subject[starts[capture] : ends[capture]]
                    is_same = subject.startswith(earlier, offset)
                    following = offset + len(earlier) if is_same else -1
                case "balance":
                    following = self.balance(subject, offset, text) if is_member else -1
                case "frontier":
                    before = ord(subject[offset - 1]) if offset else 0
                    after = ord(subject[offset]) if offset < size else 0
                    if members >> before & 1 or not members >> after & 1:
                        following = -1
                case "end":
                    following = offset if offset == size else -1
                case "error":
                    raise library_error(text)
                case _:
                    assert_never(kind)
            if charge is not None:
                charge(1 + max(following - offset, 0))
            while following < 0:
                if not choices:
                    return None
                index, depth, required, offsets = choices.pop()
                if offsets and (
                    not required or required >> ord(subject[offsets[0] - 1]) & 1
                ):
                    following = offsets[0]
                    choices.append((index, depth, required, offsets[1:]))
            offset = following

    def balance(self, subject: str, start: int, delimiters: str) -> int:
        """The end of the balanced text that opens at `start`, or -1."""
        opener, closer = delimiters[0], delimiters[1]
        offset, unclosed = start + 1, 1
        while unclosed:
            closed_at = subject.find(closer, offset)
            if closed_at < 0:
                if self.charge is not None:
                    self.charge(len(subject) - start)
                return -1
            if self.charge is not None:
                self.charge(1)
            unclosed += subject.count(opener, offset, closed_at) - 1
            offset = closed_at + 1
        return offset
