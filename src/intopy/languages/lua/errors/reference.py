"""Errors as Lua itself words them."""

from intopy.languages.lua.strings import long_opening, string_value
from intopy.languages.lua.tokens import TokenKind
from intopy.syntax.diagnostics import SourceError
from intopy.syntax.tokens import Token


def load_message(error: SourceError, chunk_name: str) -> str:
    """What `load` returns for a refused chunk, given its name as Lua displays it."""
    first = error.diagnostics[0]
    position = f"{chunk_name}:{first.reference_line}: " if first.reference_line else ""
    return position + first.reference_message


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
