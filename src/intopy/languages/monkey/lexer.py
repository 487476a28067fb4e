"""Monkey's tokens."""

from typing import Final, Literal, TypeAlias, get_args

from intopy.languages.monkey.nodes import InfixOperator
from intopy.syntax.parsing import (
    NOT_UTF_8,
    Explainer,
    stray_character,
    unfinished_string,
)
from intopy.syntax.tokens import Lexer

_Fixed: TypeAlias = Literal[
    InfixOperator,
    Literal["let", "return", "if", "else", "fn", "macro", "true", "false"],
    Literal["!", "=", ",", ";", ":", "(", ")", "[", "]", "{", "}"],
]
TokenKind: TypeAlias = Literal[
    _Fixed, "name", "integer", "string", "unfinished", "stray", "eof"
]

_FIXED_KINDS: Final[dict[str, TokenKind]] = {
    "": "eof",
    **{kind: kind for kind in get_args(_Fixed)},
}


def _classify(text: str) -> TokenKind:
    if text in _FIXED_KINDS:
        return _FIXED_KINDS[text]
    if text[0] == '"' and not NOT_UTF_8.search(text):
        return "string" if text[1:].endswith('"') else "unfinished"
    if not text.isascii():
        return "stray"
    return "integer" if text.isdigit() else "name" if text.isidentifier() else "stray"


LEXER: Final = Lexer(
    r"[ \t\n\r]*", r'[A-Za-z_]+ | [0-9]+ | [=!]= | "[^"]*"?', _classify
)
FAULTY: Final[dict[TokenKind, Explainer[TokenKind]]] = {
    "stray": stray_character,
    "unfinished": unfinished_string,
}
