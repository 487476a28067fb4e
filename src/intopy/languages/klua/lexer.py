"""Klua's tokens."""

from typing import Final, Literal, TypeAlias, get_args

from intopy.syntax.parsing import (
    SHEBANG,
    Explainer,
    PlainKind,
    plain_classifier,
    stray_character,
    unfinished_string,
)
from intopy.syntax.tokens import Lexer

Operator: TypeAlias = Literal["+", "-", "*", "/", "<", ">", "==", "~=", "and", "or"]
_Fixed: TypeAlias = Literal[
    Operator,
    Literal["local", "if", "then", "else", "end", "not", "nil", "true", "false"],
    Literal["(", ")", "=", ";", ","],
]
TokenKind: TypeAlias = Literal[_Fixed, PlainKind]

# The last choice takes a whole character of UTF-8, so that an error can name it.
_TOKEN: Final = r"""
    [A-Za-z_][A-Za-z0-9_]* | [0-9]+ | [=~]= | "[^"]*"? | [\xc0-\xff][\x80-\xbf]{1,3}
"""
LEXER: Final[Lexer[TokenKind]] = Lexer(
    SHEBANG + r"[ \t-\r]*", _TOKEN, plain_classifier(get_args(_Fixed))
)
FAULTY: Final[dict[TokenKind, Explainer[TokenKind]]] = {
    "stray": stray_character,
    "unfinished": unfinished_string,
}
