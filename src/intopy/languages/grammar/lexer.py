"""The tokens of a grammar. The same rules tokenize the Python in its actions."""

from typing import Final, Literal, TypeAlias, get_args

from intopy.syntax.parsing import (
    NOT_UTF_8,
    Explainer,
    stray_character,
    unfinished_string,
)
from intopy.syntax.tokens import Lexer

Punctuation: TypeAlias = Literal[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ":",
    "|",
    "=",
    "?",
    "*",
    "+",
    ".",
    "&",
    "!",
    "~",
    "$",
    "@",
]
TokenKind: TypeAlias = (
    Punctuation | Literal["name", "string", "other", "unfinished", "stray", "eof"]
)

STRING: Final = r"""
    [A-Za-z]{0,2}
    (?: '{3} (?:[^'\\]|\\.|'(?!''))*+ '{3}
      | "{3} (?:[^"\\]|\\.|"(?!""))*+ "{3}
      | '(?!'') (?:[^'\\\r\n]|\\\r?.)*+ '
      | "(?!"") (?:[^"\\\r\n]|\\\r?.)*+ "
    )
"""
_PUNCTUATION: Final[dict[str, TokenKind]] = {
    each: each for each in get_args(Punctuation)
}


def _classify(text: str) -> TokenKind:
    if not text:
        return "eof"
    if NOT_UTF_8.search(text) or "\0" in text:
        return "stray"
    if text[-1] in "'\"":
        return "string" if len(text) > 1 else "unfinished"
    return _PUNCTUATION.get(text, "name" if text.isidentifier() else "other")


LEXER: Final = Lexer(r"(?:\s|#[^\r\n]*)*+", rf"{STRING} | \w+", _classify)
FAULTY: Final[dict[TokenKind, Explainer[TokenKind]]] = {
    "stray": stray_character,
    "unfinished": unfinished_string,
}
