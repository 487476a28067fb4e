"""Errors as Lua itself words them."""

from typing import Final

from intopy.languages.lua.syntax.strings import long_opening, string_value
from intopy.languages.lua.syntax.tokens import TokenKind
from intopy.runtime.lua.core.versions import Version
from intopy.runtime.lua.core.wording import worded
from intopy.syntax.tokens import Token

# What there are too many of, the limit, the function, and the token that was reached.
TOO_MANY: Final = "too many {0} (limit is {1}) in {2}{3}"


def function_at(line: int) -> str:
    return f"function at line {line}" if line else "main function"


def near(token: Token[TokenKind], version: Version) -> str:
    """The end of a message that names the token at which Lua stopped."""
    text = token.text
    if token.kind == "eof":
        return near_end(version)
    if token.kind == "string":
        opening = long_opening(text) or text[0]
        text = opening + string_value(text, version) + opening.replace("[", "]")
    elif text == "\0":
        return ""
    elif token.kind == "stray" and not " " <= text <= "~":
        is_shown_raw = version.quotes_every_token and not text.isascii()
        if not is_shown_raw:
            return worded(version, " near '<\\{}>'", ord(text))
    return near_text(text)


def near_end(version: Version) -> str:
    return " near '<eof>'" if version.quotes_every_token else " near <eof>"


def near_text(text: str) -> str:
    # Lua formats it as a C string.
    return " near '" + text.partition("\0")[0] + "'"
