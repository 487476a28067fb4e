"""The calls that an older Lua answers otherwise than their typed forms would."""

from __future__ import annotations

import re
from typing import Final

from intopy.languages.lua.inferred.patterns import pattern_of
from intopy.languages.lua.ir import nodes as ir
from intopy.runtime.lua.core.versions import Version

_SEARCHING: Final = ("string.find", "string.match")
_REPEATING: Final = ("string.gmatch", "string.gsub")


def differs(version: Version, name: str, arguments: list[ir.Expression]) -> bool:
    """Only a literal pattern becomes a regex. Lua's own matcher knows the version."""
    if name == "string.rep":
        return len(arguments) > 2 and not version.has_rep_separator
    if name == "string.format":
        template = str(arguments[0].constant) if arguments else ""
        return (
            re.search("%[^a-zA-Z%]*q", template) is not None
            and version.quoting != "constants"
        )
    if len(arguments) < 2 or name not in _SEARCHING + _REPEATING:
        return False
    pattern = pattern_of(arguments[1], name != "string.gmatch")
    if pattern is None:
        return False
    if version.has_loose_patterns and "\0" in pattern.source:
        return True
    if not version.has_printable_class and "%g" in pattern.source.lower():
        return True
    if name in _REPEATING:
        may_repeat = pattern.may_be_empty and not pattern.is_anchored
        return may_repeat and version.repeats_matches
    return version.has_loose_patterns and pattern.may_be_empty and len(arguments) > 2
