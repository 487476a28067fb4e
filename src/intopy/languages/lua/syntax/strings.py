"""The values of string literals and the texts of comments."""

import re
from functools import partial
from typing import Final

from intopy.runtime.lua.core.encoding import encode_code_point
from intopy.runtime.lua.core.versions import DEFAULT_VERSION, Version
from intopy.syntax.source import LINE_BREAK

_LONG_OPENING: Final = re.compile(r"\[=*\[")
_ESCAPE: Final = re.compile(
    r"""\\(?: z[ \t-\r]* | \n\r? | \r\n? | [0-9]{1,3} | x[0-9a-fA-F]{0,2}
            | u(?:\{(?:[0-9a-fA-F]+\}?)?)? | . )?""",
    re.VERBOSE | re.DOTALL,
)
_SIMPLE_ESCAPES: Final = dict(
    zip("abfnrtv\\\"'\n\r", "\a\b\f\n\r\t\v\\\"'\n\n", strict=True)
)


class BadEscape(Exception):
    """`start` and `end` are offsets into the literal; `end` is past the culprit."""

    def __init__(self, message: str, start: int, end: int) -> None:
        self.message = message
        self.start = start
        self.end = end


def long_opening(text: str) -> str:
    """The long bracket that opens `text`, if one does."""
    opening = _LONG_OPENING.match(text)
    return opening[0] if opening else ""


def nested_opening(literal: str) -> int:
    """Where a string or a comment that opens with `[[` has another, or else -1."""
    is_long = literal.startswith(("[[", "--[["))
    return literal.find("[[", literal.index("[") + 2) if is_long else -1


def is_finished(literal: str) -> bool:
    """Whether a string, or a long comment without its dashes, is closed."""
    if literal[0] == "[":
        closing = long_opening(literal).replace("[", "]")
        return bool(closing) and literal.endswith(closing)
    inside = literal[1:-1]
    backslashes = len(inside) - len(inside.rstrip("\\"))
    return len(literal) > 1 and literal[-1] == literal[0] and backslashes % 2 == 0


def string_value(literal: str, version: Version = DEFAULT_VERSION) -> str:
    if literal[0] == "[":
        return _long_contents(literal).removeprefix("\n")
    return unescape(literal, version)[1:-1] if "\\" in literal else literal[1:-1]


def comment_text(comment: str) -> tuple[str, bool]:
    """What a comment says, and whether it is a long one."""
    text = comment[2:]
    return (_long_contents(text), True) if long_opening(text) else (text, False)


def unescape(text: str, version: Version) -> str:
    """Replaces each escape sequence, or raises `BadEscape` at the first faulty one."""
    return _ESCAPE.sub(partial(_escape_value, version), text)


def _long_contents(literal: str) -> str:
    width = literal.index("[", 1) + 1
    contents = literal[width:-width]
    return LINE_BREAK.sub("\n", contents) if "\r" in contents else contents


def _escape_value(version: Version, match: re.Match[str]) -> str:
    escape = match[0]
    letter = escape[1:2]
    if letter in _SIMPLE_ESCAPES:
        return _SIMPLE_ESCAPES[letter]
    if letter == "" or (letter == "z" and letter in version.escapes):
        return ""
    if "0" <= letter <= "9":
        if int(escape[1:]) <= 255:
            return chr(int(escape[1:]))
        message = "decimal escape too large"
    elif not version.escapes:
        return escape[1:]
    elif letter not in version.escapes:
        raise BadEscape("invalid escape sequence", match.start(), match.start() + 2)
    elif letter == "x":
        if len(escape) == 4:
            return chr(int(escape[2:], 16))
        message = "hexadecimal digit expected"
    else:
        return _code_point_value(match, version.code_points)
    raise BadEscape(message, match.start(), match.end() + 1)


def _code_point_value(match: re.Match[str], allowed: tuple[range, ...]) -> str:
    escape = match[0]
    code_point = 0
    for end, digit in enumerate(escape[3:].rstrip("}"), match.start() + 4):
        code_point = code_point * 16 + int(digit, 16)
        if code_point >= allowed[-1].stop:
            raise BadEscape("UTF-8 value too large", match.start(), end)
    if escape[-1] == "}":
        if not any(code_point in each for each in allowed):
            raise BadEscape("invalid escape sequence", *match.span())
        return encode_code_point(code_point)
    messages = {"\\u": "missing '{'", "\\u{": "hexadecimal digit expected"}
    raise BadEscape(messages.get(escape, "missing '}'"), match.start(), match.end() + 1)
