"""The lexer of a grammar that declares its own tokens."""

import re
import token
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Final, Generic, cast

from intopy.runtime.grammar.tokens import END, ERROR, Scanned, Token, literal_kind
from intopy.runtime.scanning import Kind, Scanner, end_offsets

_TYPES: Final = {name: number for number, name in token.tok_name.items()}


class DeclaredLexer(Generic[Kind]):
    """The first pattern that matches wins, unless a literal there is longer."""

    def __init__(
        self,
        patterns: Mapping[Kind, str],
        literals: Sequence[str] = (),
        skip: Sequence[str] = (),
    ) -> None:
        self._known = {text: literal_kind(text) for text in literals} | {"": END}
        named = (f"(?P<_{kind}>{pattern})" for kind, pattern in patterns.items())
        self._named = re.compile("|".join(named) or "(?!)")
        before: list[str] = []
        after: list[str] = []
        for text in sorted(literals, key=len, reverse=True):
            found = self._named.match(text)
            # The scanner takes any lone character without being told.
            if len(text) > 1 and not (found and found[0] == text):
                (before if found else after).append(re.escape(text))
        choices = [*before, *map(_plain, patterns.values()), *after]
        space = f"(?:{'|'.join(map(_plain, skip))})*" if skip else ""
        self._scanner = Scanner(space, "|".join(choices) or "(?!)", self.classify)

    def classify(self, text: str) -> Kind:
        return cast(Kind, self._known.get(text) or self.pattern_for(text))

    def pattern_for(self, text: str) -> str:
        """The name of the first pattern that matches the whole of a text."""
        found = self._named.fullmatch(text)
        return found.lastgroup[1:] if found and found.lastgroup else ERROR

    def scan(self, text: str) -> Scanned:
        kinds, texts, gaps = self._scanner.cut(text)
        return Scanned(kinds, texts, _LazyTokens(text, kinds, texts, gaps))

    def tokenize(self, text: str) -> Iterator[tuple[Kind, str, int, int]]:
        """The kind, text, start offset and end offset of each token."""
        kinds, texts, gaps = self._scanner.cut(text)
        for kind, each, end in zip(kinds, texts, end_offsets(texts, gaps), strict=True):
            yield kind, each, end - len(each), end


def _plain(pattern: str) -> str:
    """A pattern that means the same inside the scanner's, which has flags."""
    return f"(?-sx:{pattern})"


class _LazyTokens:
    """Most actions want only a token's text, so the rest is worked out on demand."""

    def __init__(
        self, text: str, kinds: Sequence[str], texts: list[str], gaps: list[int]
    ) -> None:
        self._text = text
        self._kinds = kinds
        self._texts = texts
        self._gaps = gaps

    @cached_property
    def _layout(self) -> tuple[list[int], list[str], list[int]]:
        lines = re.findall(r"[^\n]*\n|[^\n]*\Z", self._text)
        starts = [0, *accumulate(len(line) for line in lines if line[-1:] == "\n")]
        return end_offsets(self._texts, self._gaps), lines, starts

    def __getitem__(self, index: int) -> Token:
        ends, lines, starts = self._layout
        index = min(index, len(ends) - 1)
        text, end = self._texts[index], ends[index]
        start = end - len(text)
        line = bisect_right(starts, start)
        last = line + text.count("\n", 0, -1)
        return Token(
            _TYPES.get(self._kinds[index], token.OP),
            text,
            (line, start - starts[line - 1]),
            (last, end - starts[last - 1]),
            lines[line - 1],
        )
