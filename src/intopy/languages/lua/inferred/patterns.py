"""What a pattern that is written as a literal tells of its matches."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from intopy.languages.lua.ir import nodes as ir
from intopy.runtime.lua.patterns.items import (
    CAPTURE_MARKS,
    EVERY_BYTE,
    Item,
    count_captures,
    is_regular,
    parse_pattern,
)
from intopy.runtime.lua.patterns.pattern import SPECIAL_CHARACTERS


class Pattern(NamedTuple):
    source: str
    items: list[Item]
    is_anchored: bool
    # `re` can match it.
    is_regular: bool
    # The groups that give its values. With no captures that is 0, the whole match.
    groups: range
    positions: frozenset[int]

    @property
    def may_be_empty(self) -> bool:
        return not any(item.kind in ("one", "+") for item in self.items)

    @property
    def always_matches(self) -> bool:
        kinds = {item.kind for item in self.items} - CAPTURE_MARKS - {"?", "*", "-"}
        reaches_end = not self.is_anchored or any(
            item.members == EVERY_BYTE and item.kind != "?" for item in self.items
        )
        return self.is_regular and (not kinds or kinds == {"end"} and reaches_end)

    @property
    def text(self) -> str | None:
        """The one string that it matches, anywhere."""
        if all(it.kind == "one" and it.members.bit_count() == 1 for it in self.items):
            return "".join(chr(item.members.bit_length() - 1) for item in self.items)
        return None


def pattern_of(node: ir.Expression, may_anchor: bool = True) -> Pattern | None:
    source = node.constant
    return _parse(source, may_anchor) if isinstance(source, str) else None


@lru_cache(maxsize=1024)
def _parse(source: str, may_anchor: bool) -> Pattern:
    is_anchored = may_anchor and source.startswith("^")
    items = parse_pattern(source[is_anchored:])
    count = count_captures(items)
    groups = range(1, count + 1) if count else range(1)
    positions = frozenset(item.capture for item in items if item.kind == "position")
    return Pattern(source, items, is_anchored, is_regular(items), groups, positions)


def is_plain_search(arguments: list[ir.Expression]) -> bool:
    """Whether `string.find` is sure to look for its second argument as it is."""
    match arguments:
        case [_, _, _, ir.Constant(value=flag)] if (
            flag is not None and flag is not False
        ):
            return True
    source = arguments[1].constant
    return isinstance(source, str) and SPECIAL_CHARACTERS.isdisjoint(source)
