"""Errors in a parser's input, and their wording."""

from collections.abc import Iterable
from typing import Final

from intopy.runtime.grammar.tokens import END, ERROR, PAST_END, Token, is_token_name

_LONGEST_QUOTE: Final = 40
_LONGEST_LIST: Final = 12


class ParseError(SyntaxError):
    """`expected` lists what could have come there, if no rule gave its own message."""

    expected: tuple[str, ...] = ()

    def span(self, text: str) -> tuple[int, int]:
        """Its start and end, as offsets into the text that was parsed."""
        lines = text.split("\n")

        def offset(line: int | None, column: int | None) -> int:
            above = lines[: (line or 1) - 1]
            return min(sum(map(len, above)) + len(above) + (column or 1) - 1, len(text))

        return offset(self.lineno, self.offset), offset(
            self.end_lineno, self.end_offset
        )


def error_at(message: str, filename: str, first: Token, last: Token) -> ParseError:
    (line, column), (end_line, end_column) = first.start, last.end
    text = first.line.partition("\n")[0]
    place = filename, line, column + 1, text, end_line, end_column + 1
    return ParseError(message, place)


def describe(kind: str) -> str:
    if kind in (END, PAST_END):
        return "end of input"
    return kind if is_token_name(kind) or kind[0] == "'" else repr(kind)


def described(kinds: Iterable[str]) -> tuple[str, ...]:
    """Token names, then literals, then the end of the input."""
    order = sorted(kinds, key=lambda kind: (kind == END, not is_token_name(kind), kind))
    return tuple(map(describe, order))


def either(choices: tuple[str, ...]) -> str:
    if len(choices) > _LONGEST_LIST:
        shown = _LONGEST_LIST - 1
        choices = (*choices[:shown], f"one of {len(choices) - shown} others")
    return " or ".join(filter(None, (", ".join(choices[:-1]), choices[-1])))


def mismatch(expected: tuple[str, ...], kind: str, text: str) -> str:
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - 3] + "..."
    found = repr(text) if text.strip() or kind == ERROR else describe(kind)
    if not expected:
        return f"unexpected {found}"
    return f"expected {either(expected)}, found {found}"
