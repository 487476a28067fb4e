"""The tokens of a name list."""

from typing import Final, Literal, TypeAlias

from intopy.syntax.parsing import Explainer, stray_character
from intopy.syntax.tokens import Lexer

TokenKind: TypeAlias = Literal["[", "]", ",", "name", "stray", "eof"]

_FIXED_KINDS: Final[dict[str, TokenKind]] = {"[": "[", "]": "]", ",": ",", "": "eof"}


def _classify(text: str) -> TokenKind:
    if text.isascii() and text.isalpha():
        return "name"
    return _FIXED_KINDS.get(text, "stray")


LEXER: Final = Lexer(r"[ \t-\r]*", "[A-Za-z]+", _classify)
FAULTY: Final[dict[TokenKind, Explainer[TokenKind]]] = {"stray": stray_character}
