"""The messages that other versions word differently, each by Lua 5.4's template."""

from __future__ import annotations

from functools import cache
from typing import Final

from intopy.runtime.lua.core.versions import Version

# By the names in `Version.changes`. A later one wins.
_REWORDED: Final[dict[str, dict[str, str]]] = {
    "lua55": {
        "break outside loop at line {0}": "break outside loop{1}",
        "jumps into the scope of local '{}'": "jumps into the scope of '{}'",
    },
    "lua53": {
        **{
            f"{wanted} expected, got {{}}": f"{wanted} expected"
            for wanted in (
                "nil or table",
                "table or string",
                "string/function/table",
                "thread",
            )
        },
        "initial position out of bounds": "initial position out of string",
        "final position out of bounds": "final position out of string",
        "out of bounds": "out of range",
        "position out of {}": "position out of range",
        "default {} file is closed": "standard {} file is closed",
        "{} result cannot be represented in this installation": (
            "time result cannot be represented in this installation"
        ),
        "break outside loop at line {0}": "<break> at line {0} not inside a loop",
        "C stack overflow": "too many C levels (limit is 200) in {0}{1}",
    },
    "lua52": {
        " near '<\\{}>'": " near char({})",
        "unfinished long {} (starting at line {})": "unfinished long {}",
        "invalid escape sequence near '{0}{1}'": "invalid escape sequence near '{1}'",
        "decimal escape too large near '{0}{1}'": "decimal escape too large near '{2}'",
        "hexadecimal digit expected near '{0}{1}'": (
            "hexadecimal digit expected near '{1}'"
        ),
        "function or expression needs too many registers": (
            "function or expression too complex"
        ),
    },
    "lua51": {
        " near '<\\{}>'": " near 'char({})'",
        "decimal escape too large near '{0}{1}'": (
            "escape sequence too large near '{0}'"
        ),
        "break outside loop at line {0}": "no loop to break{1}",
        "C stack overflow": "chunk has too many syntax levels",
        "too many {0} (limit is {1}) in {2}{3}": "{2} has more than {1} {0}",
    },
    "luajit": {
        **{
            f"{fault} near '{{0}}{{1}}'": "invalid escape sequence near '{0}'"
            for fault in (
                "invalid escape sequence",
                "decimal escape too large",
                "hexadecimal digit expected",
                "UTF-8 value too large",
                "missing '{{'",
                "missing '}}'",
            )
        },
        "break outside loop at line {0}": "no loop to break",
        "label '{}' already defined on line {}": "duplicate label '{}'",
        "no visible label '{}' for <goto> at line {}": "undefined label '{}'",
        "<goto {}> at line {} {}": "<goto {0}> {2}",
    },
}


@cache
def _templates_of(version: Version) -> dict[str, str]:
    templates: dict[str, str] = {}
    for name in version.changes:
        templates |= _REWORDED.get(name, {})
    return templates


def worded(version: Version, template: str, *parts: object) -> str:
    """A message in a version's words. With parts, it is filled in as by `format`."""
    template = _templates_of(version).get(template, template)
    return template.format(*parts) if parts else template
