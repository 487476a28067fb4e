"""Telling cheaply that a long input, which grows by lines, is not yet complete."""

from collections.abc import Collection, Mapping
from typing import Final, Generic

from intopy.syntax.source import Source
from intopy.syntax.tokens import Kind, Lexer

# Parsing a longer input again for each of its lines would take quadratic time.
_ALWAYS_PARSED: Final = 2000


class NestingCounter(Generic[Kind]):
    """Counts the open brackets and blocks of a growing input, each token once."""

    def __init__(
        self, lexer: Lexer[Kind], changes: Mapping[str, int], faulty: Collection[str]
    ) -> None:
        """`changes` gives 1 for a kind of token that opens, and -1 if it closes."""
        self._lexer = lexer
        self._changes = changes
        self._faulty = faulty
        self._counted = b""
        self._depth = 0

    def is_open(self, data: bytes) -> bool:
        """True if the input is certainly incomplete. Otherwise ask the parser."""
        if len(data) <= _ALWAYS_PARSED:
            return False
        if not data.startswith(self._counted + b"\n"):
            self._counted, self._depth = b"", 0
        rest = Source("", data[len(self._counted) :].decode("latin-1"), True)
        kinds = self._lexer.scan(rest).kinds
        if any(kind in kinds for kind in self._faulty):
            return False
        self._counted = data
        self._depth += sum(self._changes.get(kind, 0) for kind in kinds)
        return self._depth > 0
