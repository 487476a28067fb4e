"""What a parser asks of a lexer."""

from collections.abc import Iterable
from tokenize import TokenInfo
from typing import Final, Protocol, TypeAlias

Token: TypeAlias = TokenInfo

END: Final = "ENDMARKER"
ERROR: Final = "ERRORTOKEN"
# The kind after `ENDMARKER`, so that no rule need check for the end of the list.
BEYOND: Final = ""
LAYOUT: Final = frozenset({"NEWLINE", "INDENT", "DEDENT", END, BEYOND})


class Tokens(Protocol):
    def __getitem__(self, index: int, /) -> Token: ...


class Scanned:
    """An input's tokens, in parallel. `fault` says why the lexer stopped early."""

    __slots__ = ("kinds", "texts", "tokens", "fault")

    def __init__(
        self, kinds: Iterable[str], texts: list[str], tokens: Tokens, fault: str = ""
    ) -> None:
        self.kinds = [*kinds, BEYOND]
        self.texts = texts
        self.tokens = tokens
        self.fault = fault


class Lexer(Protocol):
    def scan(self, text: str) -> Scanned: ...


def literal_kind(text: str) -> str:
    """A literal is a kind of its own, in quotes if it could pass for a token's name."""
    return f"'{text}'" if is_token_name(text) or text[0] == "'" else text


def is_token_name(kind: str) -> bool:
    return kind.isascii() and kind.isidentifier() and kind.isupper()
