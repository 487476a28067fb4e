"""Monkey's tokens."""

from typing import Final, Literal, TypeAlias, get_args

from intopy.languages.monkey.nodes import InfixOperator
from intopy.syntax.parsing import (
    SHEBANG,
    Explainer,
    PlainKind,
    plain_classifier,
    stray_character,
    unfinished_string,
)
from intopy.syntax.tokens import Lexer

_Fixed: TypeAlias = Literal[
    InfixOperator,
    Literal["let", "return", "if", "else", "fn", "macro", "true", "false"],
    Literal["!", "=", ",", ";", ":", "(", ")", "[", "]", "{", "}"],
]
TokenKind: TypeAlias = Literal[_Fixed, PlainKind]

LEXER: Final[Lexer[TokenKind]] = Lexer(
    SHEBANG + r"[ \t\n\r]*",
    r'[A-Za-z_]+ | [0-9]+ | [=!]= | "[^"]*"?',
    plain_classifier(get_args(_Fixed)),
)
FAULTY: Final[dict[TokenKind, Explainer[TokenKind]]] = {
    "stray": stray_character,
    "unfinished": unfinished_string,
}
