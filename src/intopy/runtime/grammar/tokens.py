"""What a parser asks of a lexer."""

from collections.abc import Iterable
from tokenize import TokenInfo
from typing import Final, Protocol, TypeAlias

Token: TypeAlias = TokenInfo

END: Final = "ENDMARKER"
ERROR: Final = "ERRORTOKEN"
# The kind after `ENDMARKER`, so that no rule need check for the end of the list.
PAST_END: Final = ""
LAYOUT: Final = frozenset({"NEWLINE", "INDENT", "DEDENT", END, PAST_END})


class Tokens(Protocol):
    def __getitem__(self, index: int, /) -> Token: ...


class Scanned:
    """An input's tokens, in parallel. `message` says why the lexer stopped early."""

    __slots__ = ("kinds", "texts", "tokens", "message")

    def __init__(
        self, kinds: Iterable[str], texts: list[str], tokens: Tokens, message: str = ""
    ) -> None:
        self.kinds = [*kinds, PAST_END]
        self.texts = texts
        self.tokens = tokens
        self.message = message


class InBytes:
    """The same tokens, with columns that count bytes of UTF-8, as `ast`'s do."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self.originals: dict[Token, Token] = {}

    def __getitem__(self, index: int) -> Token:
        token = self._tokens[index]
        if token.line.isascii() and token.string.isascii():
            return token
        (line, column), (end_line, end_column) = token.start, token.end
        last = token.line if end_line == line else token.string.rpartition("\n")[2]
        widened = token._replace(
            start=(line, _in_bytes(token.line, column)),
            end=(end_line, _in_bytes(last, end_column)),
        )
        self.originals[widened] = token
        return widened


def _in_bytes(line: str, column: int) -> int:
    before = line[:column]
    return column + len(before.encode("utf-8", "surrogatepass")) - len(before)


class Lexer(Protocol):
    def scan(self, text: str) -> Scanned: ...


def literal_kind(text: str) -> str:
    """A literal is a kind of its own, in quotes if it could pass for a token's name."""
    return f"'{text}'" if is_token_name(text) or text[0] == "'" else text


def is_token_name(kind: str) -> bool:
    return kind.isascii() and kind.isidentifier() and kind.isupper()
