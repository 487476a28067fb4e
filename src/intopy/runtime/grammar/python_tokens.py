"""Python's tokens, with the differences between versions of `tokenize` evened out."""

import io
import re
import tokenize
from collections.abc import Iterable, Iterator
from token import (
    COMMENT,
    ENDMARKER,
    ERRORTOKEN,
    NAME,
    NEWLINE,
    NL,
    NUMBER,
    OP,
    STRING,
    tok_name,
)
from typing import Final

from intopy.runtime.grammar.tokens import Scanned, Token, literal_kind

_QUOTES: Final = "'\""
# Python 3.11 takes these for errors, and later versions for operators.
_ODD_OPERATORS: Final = frozenset("$?!`")
_WORD: Final = re.compile(r"\w+")
_DIGITS: Final = re.compile("_?[0-9]")
_DECIMAL: Final = re.compile("[0-9](?:_?[0-9])*")
_UNTERMINATED: Final = "unterminated string literal"
_OPEN_STRING: Final = re.compile("EOF in multi-line string|unterminated .*string")


class PythonLexer:
    """An f-string is one `STRING`, unless the grammar wants 3.12's pieces."""

    def __init__(self, literals: Iterable[str], splits_fstrings: bool = False) -> None:
        self._kinds = {text: literal_kind(text) for text in literals}
        self._splits_fstrings = splits_fstrings

    def scan(self, text: str) -> Scanned:
        lines = io.StringIO(text, newline=None).readlines()
        raw, message = _tokenize(lines)
        tokens = _significant(_joined(raw, lines, self._splits_fstrings))
        literal = self._kinds.get
        kinds = [
            (
                name
                if (name := tok_name[each[0]]) == "FSTRING_MIDDLE"
                else literal(each[1], name)
            )
            for each in tokens
        ]
        if "ERRORTOKEN" in kinds:
            stray = tokens[kinds.index("ERRORTOKEN")].string
            if stray:
                message = _UNTERMINATED if set(stray) & set(_QUOTES) else ""
        texts = [each[1] for each in tokens]
        return Scanned(kinds, texts, [*tokens, tokens[-1]], message)


def _tokenize(lines: list[str]) -> tuple[list[Token], str]:
    """An error becomes a token, so that any earlier error is reported first."""
    tokens: list[Token] = []
    try:
        tokens.extend(tokenize.generate_tokens(iter([*lines, ""]).__next__))
    except tokenize.TokenError as error:
        message, (line, column) = error.args
        if stray := _stray_backslash(lines, *(tokens[-1].end if tokens else (1, 0))):
            return [*tokens, stray], ""
        if "EOF in multi-line statement" in message:
            # The grammar knows best which bracket is missing.
            line, column = _end_of(tokens)
            return [*tokens, _empty(ENDMARKER, lines, line, column)], ""
        if _OPEN_STRING.match(message):
            # From Python 3.12, the column counts from 1.
            is_exact = not hasattr(tokenize, "FSTRING_START")
            message, column = _UNTERMINATED, column - (not is_exact)
    except SyntaxError as error:
        message, line = error.msg, error.lineno or 1
        content = "".join(lines[line - 1 : line])
        column = len(content) - len(content.lstrip())
    except UnicodeError:
        message = "the input is not valid Unicode"
        line, column = _end_of(tokens)
    else:
        return tokens, ""
    return [*tokens, _empty(ERRORTOKEN, lines, line, column)], message


def _stray_backslash(lines: list[str], line: int, column: int) -> Token | None:
    """One that comes next, and joins no two lines."""
    for number, text in enumerate(lines[line - 1 :], line):
        rest = text[column:].lstrip()
        if rest.startswith("\\") and (rest != "\\\n" or number == len(lines)):
            start = len(text) - len(rest)
            return Token(ERRORTOKEN, "\\", (number, start), (number, start + 1), text)
        if rest not in ("", "\\\n"):
            break
        column = 0
    return None


def _end_of(tokens: list[Token]) -> tuple[int, int]:
    visible = (each for each in reversed(tokens) if each.type not in (NL, COMMENT))
    return next((each.end for each in visible), (1, 0))


def _empty(kind: int, lines: list[str], line: int, column: int) -> Token:
    place = max(line, 1), max(column, 0)
    return Token(kind, "", place, place, "".join(lines[line - 1 : line]))


def _significant(raw: Iterable[Token]) -> list[Token]:
    tokens: list[Token] = []
    for each in raw:
        kind = each[0]
        if kind in (NL, COMMENT):
            continue
        if kind == ERRORTOKEN:
            if each.string.isspace():
                continue
            if each.string in _ODD_OPERATORS:
                each = each._replace(type=OP)
        elif kind == NAME and not (each[1].isidentifier() or _WORD.fullmatch(each[1])):
            # From Python 3.12, any character beyond ASCII may pass as part of a name.
            each = each._replace(type=ERRORTOKEN)
        elif tokens and tokens[-1][0] == NUMBER and _continues_number(tokens[-1], each):
            each = _longer_number(tokens.pop(), each)
        elif kind == NEWLINE and (not tokens or tokens[-1][0] == NEWLINE):
            continue
        tokens.append(each)
    return tokens


def _continues_number(number: Token, following: Token) -> bool:
    """Python 3.11 cuts `05`, `0_5` and `0b12` in two."""
    return number.end == following.start and bool(_DIGITS.match(following.string))


def _longer_number(start: Token, rest: Token) -> Token:
    text = start.string + rest.string
    kind = NUMBER if _DECIMAL.fullmatch(text) else ERRORTOKEN
    return Token(kind, text, start.start, rest.end, start.line)


def _joined(
    raw: list[Token], lines: list[str], splits_fstrings: bool
) -> Iterator[Token]:
    """No grammar can name the pieces of a t-string, so that is always joined."""
    opened: list[Token] = []
    for each in raw:
        name = tok_name[each[0]]
        if name == "TSTRING_START" or (
            name == "FSTRING_START" and (opened or not splits_fstrings)
        ):
            opened.append(each)
        elif not opened or each is raw[-1]:
            yield each
        elif name in ("FSTRING_END", "TSTRING_END"):
            first = opened.pop()
            if not opened:
                spanned = lines[first.start[0] - 1 : each.end[0]]
                whole = "".join(spanned)
                end = len(whole) - len(spanned[-1]) + each.end[1]
                text = whole[first.start[1] : end]
                yield Token(STRING, text, first.start, each.end, whole)
