"""Klua's tokens."""

from typing import Final, Literal, TypeAlias, get_args

from intopy.syntax.parsing import (
    Explainer,
    plain_kind,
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
TokenKind: TypeAlias = Literal[
    _Fixed, "name", "number", "string", "unfinished", "stray", "eof"
]

# The last choice takes a whole character of UTF-8, so that an error can name it.
_TOKEN: Final = r"""
    [A-Za-z_][A-Za-z0-9_]* | [0-9]+ | [=~]= | "[^"]*"? | [\xc0-\xff][\x80-\xbf]{1,3}
"""
_FIXED_KINDS: Final[dict[str, TokenKind]] = {
    "": "eof",
    **{kind: kind for kind in get_args(_Fixed)},
}


def _classify(text: str) -> TokenKind:
    return _FIXED_KINDS.get(text) or plain_kind(text)


LEXER: Final = Lexer(r"[ \t-\r]*", _TOKEN, _classify)
FAULTY: Final[dict[TokenKind, Explainer[TokenKind]]] = {
    "stray": stray_character,
    "unfinished": unfinished_string,
}
