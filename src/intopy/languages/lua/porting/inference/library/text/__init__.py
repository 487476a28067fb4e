"""Typing rules for `string`, `utf8`, `io` and `os`."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.porting.inference.library.text import (
    files,
    matching,
    strings,
    system,
)

RULES: Final = files.RULES | matching.RULES | strings.RULES | system.RULES
LOOP_RULES: Final = (
    files.LOOP_RULES | matching.LOOP_RULES | strings.LOOP_RULES | system.LOOP_RULES
)
PURE: Final = frozenset({*strings.RULES, "string.find", "string.match"})
