"""The messages that other versions word differently, each by Lua 5.4's template."""

from __future__ import annotations

from functools import cache
from typing import Final

from intopy.runtime.lua.core.versions import Version

_NO_YIELD: Final = "attempt to yield across metamethod/C-call boundary"
_NO_YIELD_IN_JIT: Final = "{0}attempt to yield across C-call boundary"
# By the names in `Version.changes`. A later one wins.
_REWORDED: Final[dict[str, dict[str, str]]] = {
    "lua55": {
        "{}:-1: ": "?:?: ",
        "function or expression needs too many registers": (
            "too many registers (limit is 255) in {}"
        ),
        "break outside loop at line {0}": "break outside loop{1}",
        "jumps into the scope of local '{}'": "jumps into the scope of '{}'",
    },
    "lua53": {
        "field 'integer index'": "field '?'",
        "...\t(skipping {} levels)": "...",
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
        "error in __gc ({})": "error in __gc metamethod ({})",
        "error object is not a string": "no message",
        "cannot resume non-suspended coroutine": "cannot resume {1} coroutine",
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
        "attempt to {0} a {1} value ({2})": "attempt to {0} {2} (a {1} value)",
        "'__index' chain too long; possible loop": "loop in gettable",
        "'__newindex' chain too long; possible loop": "loop in settable",
        "in {0} '{1}'": "in function '{1}'",
        "invalid capture index {}": "invalid capture index",
        "object length is not an integer": "object length is not a number",
        "invalid option '%<\\{0}>' to 'format'": "invalid option '%{0:c}' to 'format'",
        "thread expected, got {}": "coroutine expected",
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
        "error in __gc ({})": "{}",
        "in ?": "?",
        **{f"invalid capture index %{n}": "invalid capture index" for n in range(10)},
        "cannot resume non-suspended coroutine": "cannot resume {} coroutine",
        "malformed pattern (missing arguments to '%b')": "unbalanced pattern",
        "value out of range": "invalid value",
        "invalid option '%<\\{0}>' to 'format'": "invalid option '%{1}' to 'format'",
        "attempt to yield across a C-call boundary": _NO_YIELD,
        "attempt to yield from outside a coroutine": _NO_YIELD,
        " near '<\\{}>'": " near 'char({})'",
        "decimal escape too large near '{0}{1}'": (
            "escape sequence too large near '{0}'"
        ),
        "break outside loop at line {0}": "no loop to break{1}",
        "C stack overflow": "chunk has too many syntax levels",
        "too many {0} (limit is {1}) in {2}{3}": "{2} has more than {1} {0}",
    },
    "luajit": {
        "field '?'": "",
        "no value": "value expected",
        "level must be non-negative": "invalid level",
        "file is already closed": "attempt to use a closed file",
        "cannot resume non-suspended coroutine": "cannot resume running coroutine",
        "field 'integer index'": "",
        "stack overflow (string slice too long)": "string slice too long",
        "attempt to yield across a C-call boundary": _NO_YIELD_IN_JIT,
        "attempt to yield from outside a coroutine": _NO_YIELD_IN_JIT,
        "attempt to load a {} chunk (mode is '{}')": (
            "attempt to load chunk with wrong mode"
        ),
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
