"""From bytes to Lua's tokens."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Final

from intopy.languages.lua.syntax.dialects import version_of
from intopy.languages.lua.syntax.strings import (
    BadEscape,
    is_finished,
    long_opening,
    nested_opening,
    unescape,
)
from intopy.languages.lua.syntax.tokens import KEYWORDS, SYMBOLS, TokenKind
from intopy.runtime.lua.core.versions import DEFAULT_VERSION, Version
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
_NUMERALS: Final = {
    "digits and a letter": NUMERAL,
    "digits": NUMERAL.replace("[A-Za-z_]?", ""),
    "decimal": r"\.? [0-9] [0-9.]* (?: [eE][+-]? )? [A-Za-z0-9_]*",
    "word": r"""
          0[xX] (?: [pP][+-]? | [A-Za-z0-9_.\x80-\xff] )*
        | \.? [0-9] (?: [eE][+-]? | [A-Za-z0-9_.\x80-\xff] )*
    """,
}
_WIDE_NAME: Final = r"[A-Za-z_\x80-\xff][A-Za-z0-9_\x80-\xff]*"
_INTEGER_OPERATORS: Final = ("//", "<<", ">>", "&", "|", "~")


def _token_pattern(version: Version) -> str:
    short_string = SHORT_STRING
    if "z" not in version.escapes:
        short_string = short_string.replace(r"z[ \t-\r]* |", "")
    return rf"""
          {_WIDE_NAME if version.has_wide_names else NAME}
        | [(),{{}}\]]
        | (?:--)? {LONG_OPENING} .*? (?: {LONG_CLOSING} | \Z )
        | --{REST_OF_LINE}
        | [=~<>]= | \.\.\.? | \[=+
        {"| << | >> | //" if version.has_integers else ""}
        {"| ::" if version.has_goto else ""}
        | {short_string}
        | {_NUMERALS[version.numerals]}
    """


def _classify(version: Version, fixed: dict[str, TokenKind], text: str) -> TokenKind:
    if text in fixed:
        return fixed[text]
    first = text[0]
    if version.refuses_nested_brackets and nested_opening(text) >= 0:
        return "malformed"
    if first == "-":
        is_long = text[2:3] == "[" and long_opening(text[2:])
        return "malformed" if is_long and not is_finished(text[2:]) else "comment"
    if first in "\"'[":
        if first != "[" and "\\" in text:
            try:
                unescape(text, version)
            except BadEscape:
                return "malformed"
        return "string" if is_finished(text) else "malformed"
    if first in "0123456789.":
        return "malformed" if version.parse_number(text) is None else "number"
    if not text.isascii():
        return "name" if version.has_wide_names else "stray"
    return "name" if text.isidentifier() else "stray"


@cache
def lexer_of(version: Version) -> Lexer[TokenKind]:
    fixed: dict[str, TokenKind] = {kind: kind for kind in (*KEYWORDS, *SYMBOLS)}
    fixed[""] = "eof"
    if not version.reserves_goto:
        del fixed["goto"]
    for operator in () if version.has_integers else _INTEGER_OPERATORS:
        del fixed[operator]
    return Lexer(SPACE, _token_pattern(version), partial(_classify, version, fixed))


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
    return lexer_of(version_of(source)).scan(source)


def tokenize(source: Source) -> Iterator[Token[TokenKind]]:
    """Every token, comments included, up to "eof"; raises `SourceError` at a fault."""
    table = scan(source)
    for token in table:
        if token.kind in ("malformed", "stray"):
            from intopy.languages.lua.syntax.errors import lexical

            fault = lexical.explain_token(source, token)
            raise SourceError(source, [lexical.not_text(table, fault) or fault])
        yield token
