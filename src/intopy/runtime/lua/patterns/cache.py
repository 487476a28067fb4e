"""The cache of compiled patterns, by their text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from intopy.runtime.lua.core.bounded_cache import recall
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.patterns.pattern import Pattern

if TYPE_CHECKING:
    from re import Match

_patterns: Final[dict[str, Pattern]] = {}
# Those that mean something else to some versions, which no hot path may find.
_ambiguous: Final[dict[str, Pattern]] = {}
# Hot paths try this before `compile_pattern`. Under limits, the library's functions
# are given other values for both names.
recall_pattern: Final = _patterns.get


def compile_pattern(text: str) -> Pattern:
    """Takes what `in_latest_terms` gives."""
    return recall(_ambiguous if _is_ambiguous(text) else _patterns, text, Pattern)


def _is_ambiguous(text: str) -> bool:
    return "\0" in text or "%g" in text or "%G" in text


def in_latest_terms(text: str) -> str:
    """What Lua 5.4 would need, for a pattern of the running version."""
    if _is_ambiguous(text):
        version = current_state().version
        if version.has_loose_patterns:
            text = text.partition("\0")[0]
        if not version.has_printable_class:
            import re

            return re.sub(r"(?s)%(?:b..|[^gG]|([gG]))", _as_letter, text)
    return text


def _as_letter(found: Match[str]) -> str:
    return found[1] or found[0]
