"""Errors as Lua itself words them."""

from intopy.languages.lua.syntax.strings import long_opening, string_value
from intopy.languages.lua.syntax.tokens import TokenKind
from intopy.syntax.tokens import Token


def near(token: Token[TokenKind]) -> str:
    """The end of a message that names the token at which Lua stopped."""
    text = token.text
    if token.kind == "eof":
        return " near <eof>"
    if token.kind == "string":
        opening = long_opening(text) or text[0]
        text = opening + string_value(text) + opening.replace("[", "]")
    elif text == "\0":
        return ""
    elif token.kind == "stray" and not " " <= text <= "~":
        text = f"<\\{ord(text)}>"
    return near_text(text)


def near_text(text: str) -> str:
    # Lua formats it as a C string.
    return " near '" + text.partition("\0")[0] + "'"
