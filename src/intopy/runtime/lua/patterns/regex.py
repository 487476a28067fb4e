"""Translating a pattern's items to a regular expression that matches the same text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, Final, assert_never

from intopy.runtime.lua.core.bounded_cache import LONGEST_SHARED
from intopy.runtime.lua.patterns.items import (
    ADDS_DEPTH,
    CAPTURE_MARKS,
    EVERY_BYTE,
    REPEATS,
    Item,
    is_regular,
)

groups_of: Final[Callable[[Any], tuple[str, ...]]] = re.Match.groups


def translate(items: list[Item]) -> re.Pattern[str] | None:
    """None unless the items are regular.

    With no captures, group 1 is the whole match, which is what Lua then captures.
    """
    if not is_regular(items):
        return None
    source = "".join(_expressions(items))
    has_captures = any(item.capture for item in items)
    regex = compile_regex(source if has_captures else f"({source})")
    if len(items) > LONGEST_SHARED:
        re.purge()  # Its cache would keep a long pattern after the state is dropped.
    return regex


def translate_unnested(
    items: list[Item],
) -> tuple[re.Pattern[str], re.Pattern[str]] | None:
    """For a pattern with `%b`. The first is right wherever the second does not match.

    The second matches if any way through the pattern comes to a nested delimiter.
    """
    unnested: list[Item] = []
    nestings = ["(?!)"]
    for item in items:
        if item.kind == "reference":
            return None
        if item.kind != "balance":
            unnested.append(item)
            continue
        opener, closer = (Item("one", 1 << ord(it)) for it in item.text)
        unnested += opener, Item("*", EVERY_BYTE ^ (opener.members | closer.members))
        start = [it for it in (*unnested, opener) if it.kind not in CAPTURE_MARKS]
        if opener != closer and is_regular(start):
            nestings.append("".join(_expressions(start)))
        unnested.append(closer)
    regex = translate(unnested) if len(items) <= LONGEST_SHARED else None
    return regex and (regex, compile_regex("|".join(nestings)))


def find_first_byte_results(
    items: list[Item], is_anchored: bool
) -> dict[str, bool] | None:
    """The first bytes that decide a search with no regular expression.

    True means that the byte alone is the match, and False that there is none.
    """
    if len(items) == 1 and items[0].kind == "one":
        return _results_by_byte(items[0].members, True, is_anchored)
    members = 0
    for item in items if is_anchored else ():
        if item.kind in ("one", "+"):
            return _results_by_byte(members | item.members, False, True)
        if item.kind not in ADDS_DEPTH:
            break
        members |= item.members
    return None


def required_text(items: list[Item]) -> str:
    """The longest run of plain bytes, which every match must hold."""
    runs = [""]
    for item in items:
        if item.kind == "one" and item.members.bit_count() == 1:
            runs[-1] += chr(item.members.bit_length() - 1)
        elif item.kind not in CAPTURE_MARKS:
            runs.append("")
    return max(runs, key=len)


@lru_cache(maxsize=256)
def _results_by_byte(members: int, accepts: bool, rejects: bool) -> dict[str, bool]:
    answers = ((chr(code), bool(members >> code & 1)) for code in range(256))
    return {byte: is_in for byte, is_in in answers if (accepts if is_in else rejects)}


def compile_regex(source: str) -> re.Pattern[str]:
    return re.compile(source, re.DOTALL)


def _expressions(items: list[Item]) -> Iterator[str]:
    is_first = True
    for index, item in enumerate(items):
        if item.kind in REPEATS:
            rest = [
                each for each in items[index + 1 :] if each.kind not in CAPTURE_MARKS
            ]
            if is_first and item.kind == "+":
                # `re` skips quickly to a first byte, but only to one written alone.
                yield set_expression(item.members)
                item = item._replace(kind="*")
            yield (_shortest if item.kind == "-" else _longest)(item, rest)
        else:
            yield _expression(item)
        is_first = is_first and item.kind in CAPTURE_MARKS


def _first_bytes(items: list[Item]) -> int:
    """The bytes before which the items might match."""
    members = 0
    for item in items:
        members |= item.members
        if item.kind in ("one", "+", "end"):
            return members
        if item.kind not in REPEATS:
            break
    return EVERY_BYTE


def _longest(item: Item, rest: list[Item]) -> str:
    """A greedy repeat. It is possessive where backtracking into it couldn't help."""
    is_possessive = not item.members & _first_bytes(rest)
    return set_expression(item.members) + item.kind + "+" * is_possessive


def _shortest(item: Item, rest: list[Item]) -> str:
    """`re` is slow at a lazy repeat, which tries the rest after every byte."""
    if item.members == EVERY_BYTE and [each.kind for each in rest] == ["*", "end"]:
        return f"(?:.*{set_expression(rest[0].members ^ EVERY_BYTE)})?"
    lazy = set_expression(item.members) + "*?"
    skipped = item.members & ~_first_bytes(rest)
    return f"{set_expression(skipped)}*+{lazy}" if skipped else lazy


def _expression(item: Item) -> str:
    match item.kind:
        case "one":
            return set_expression(item.members)
        case "open":
            return "("
        case "close":
            return ")"
        case "position":
            return "()"
        case "reference":
            return f"(?:\\{item.capture})"
        case "frontier":
            return frontier_expression(item.members)
        case "end":
            return r"\Z"
        case "?" | "*" | "+" | "-" | "balance" | "error":
            raise ValueError(item.kind)
        case _:
            assert_never(item.kind)


def frontier_expression(members: int) -> str:
    # Lua sees a zero byte beyond each end of the subject.
    if members & 1:
        outside = set_expression(members ^ EVERY_BYTE)
        return f"(?<={outside})(?!{outside})"
    inside = set_expression(members)
    return f"(?<!{inside})(?={inside})"


def set_expression(members: int) -> str:
    if members == EVERY_BYTE:
        return "."
    if not members:
        return "\u0100"  # in no Lua string
    if members.bit_count() == 1:
        return re.escape(chr(members.bit_length() - 1))
    if members.bit_count() > 128:
        return f"[^{_ranges(members ^ EVERY_BYTE)}]"
    return f"[{_ranges(members)}]"


def _ranges(members: int) -> str:
    ranges = ""
    while members:
        lowest = members & -members
        # The addition carries through the lowest run of bits, to the bit just above.
        carried = members + lowest
        low, high = lowest.bit_length() - 1, (carried & -carried).bit_length() - 2
        ranges += re.escape(chr(low))
        if high > low:
            ranges += "-" + re.escape(chr(high))
        members &= carried
    return ranges
