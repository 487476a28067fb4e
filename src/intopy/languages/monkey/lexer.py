"""Monkey's tokens."""

from typing import Final, Literal, TypeAlias, get_args

from intopy.languages.monkey.nodes import InfixOperator
from intopy.syntax.parsing import (
    Explainer,
    plain_kind,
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
    _Fixed, "name", "number", "string", "unfinished", "stray", "eof"
]

_FIXED_KINDS: Final[dict[str, TokenKind]] = {
    "": "eof",
    **{kind: kind for kind in get_args(_Fixed)},
}


def _classify(text: str) -> TokenKind:
    return _FIXED_KINDS.get(text) or plain_kind(text)


LEXER: Final = Lexer(
    r"[ \t\n\r]*", r'[A-Za-z_]+ | [0-9]+ | [=!]= | "[^"]*"?', _classify
)
FAULTY: Final[dict[TokenKind, Explainer[TokenKind]]] = {
    "stray": stray_character,
    "unfinished": unfinished_string,
}
