"""The cache of compiled patterns, by their text."""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.bounded_cache import recall
from intopy.runtime.lua.patterns.pattern import Pattern

_patterns: Final[dict[str, Pattern]] = {}
# Hot paths try this before `compile_pattern`. Under limits, the library's functions
# are given other values for both names.
recall_pattern: Final = _patterns.get


def compile_pattern(text: str) -> Pattern:
    return recall(_patterns, text, Pattern)
