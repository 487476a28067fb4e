"""From bytes to Lua's tokens."""

from collections.abc import Iterator
from typing import Final

from intopy.languages.lua.syntax.strings import (
    BadEscape,
    is_finished,
    long_opening,
    unescape,
)
from intopy.languages.lua.syntax.tokens import KEYWORDS, SYMBOLS, TokenKind
from intopy.runtime.lua.core.versions import DEFAULT_VERSION, Version
from intopy.runtime.typed_lua.numerals import parse_number
from intopy.syntax.diagnostics import SourceError
from intopy.syntax.source import Source
from intopy.syntax.tokens import Lexer, Token, TokenTable

# Like Lua's own lexer, these take all that could belong to a numeral or a string, to be
# judged afterwards. They never have to backtrack. The reader of data shares them.
SPACE: Final = r"[ \t-\r]*"
NAME: Final = "[A-Za-z_][A-Za-z0-9_]*"
REST_OF_LINE: Final = r"[^\n\r]*"
LONG_OPENING: Final = r"\[ (?P<level>=*) \["
LONG_CLOSING: Final = r"\] (?P=level) \]"
SHORT_STRING: Final = r"""
      " [^"\\\n\r]* (?: \\ (?: z[ \t-\r]* | \n\r | \r\n | . )? [^"\\\n\r]* )* "?
    | ' [^'\\\n\r]* (?: \\ (?: z[ \t-\r]* | \n\r | \r\n | . )? [^'\\\n\r]* )* '?
"""
NUMERAL: Final = r"""
      \.? 0[xX] (?: [pP][+-]? | [0-9a-fA-F.] )* [A-Za-z_]?
    | \.? [0-9] (?: [eE][+-]? | [0-9a-fA-F.] )* [A-Za-z_]?
"""
_TOKEN: Final = rf"""
      {NAME}
    | [(),{{}}\]]
    | (?:--)? {LONG_OPENING} .*? (?: {LONG_CLOSING} | \Z )
    | --{REST_OF_LINE}
    | [=~<>]= | << | >> | // | :: | \.\.\.? | \[=+
    | {SHORT_STRING}
    | {NUMERAL}
"""
_FIXED_KINDS: Final[dict[str, TokenKind]] = {
    "": "eof",
    **{keyword: keyword for keyword in KEYWORDS},
    **{symbol: symbol for symbol in SYMBOLS},
}


def _classify(text: str) -> TokenKind:
    if text in _FIXED_KINDS:
        return _FIXED_KINDS[text]
    first = text[0]
    if first == "-":
        is_long = text[2:3] == "[" and long_opening(text[2:])
        return "malformed" if is_long and not is_finished(text[2:]) else "comment"
    if first in "\"'[":
        if first != "[" and "\\" in text:
            try:
                unescape(text)
            except BadEscape:
                return "malformed"
        return "string" if is_finished(text) else "malformed"
    if first in "0123456789.":
        return "malformed" if parse_number(text) is None else "number"
    return "name" if text.isascii() and text.isidentifier() else "stray"


LEXER: Final = Lexer(SPACE, _TOKEN, _classify)


def lua_source(name: str, data: bytes, version: Version = DEFAULT_VERSION) -> Source:
    """A file's source, less any byte order mark and any first line that opens with #.

    A chunk given to `load` skips neither: make its `Source` directly.
    """
    text = data.removeprefix(b"\xef\xbb\xbf").decode("latin-1")
    if text.startswith("#"):
        text = "\n" + text.partition("\n")[2]
    return Source(name, text, is_bytes=True, dialect=version.dialect)


def scan(source: Source) -> TokenTable[TokenKind]:
    """Every token, by the rules of the source's version."""
    return LEXER.scan(source)


def tokenize(source: Source) -> Iterator[Token[TokenKind]]:
    """Every token, comments included, up to "eof"; raises `SourceError` at a fault."""
    table = scan(source)
    for token in table:
        if token.kind in ("malformed", "stray"):
            from intopy.languages.lua.syntax.errors import lexical

            fault = lexical.explain_token(source, token)
            raise SourceError(source, [lexical.not_text(table, fault) or fault])
        yield token
