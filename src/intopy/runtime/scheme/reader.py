"""From text to data, for the compiler and for `read`. It does not recurse."""

from __future__ import annotations

import re
from typing import Final, assert_never

from intopy.runtime.scheme.characters import CHARACTER_NAMES, ESCAPES
from intopy.runtime.scheme.lexer import TokenKind, scan
from intopy.runtime.scheme.number_text import parse_number
from intopy.runtime.scheme.values import (
    EOF,
    NIL,
    Box,
    Pair,
    String,
    Value,
    Vector,
    as_pair,
    as_vector,
    chain,
    symbol,
)

_ABBREVIATIONS: Final = {
    "'": "quote",
    "`": "quasiquote",
    ",": "unquote",
    ",@": "unquote-splicing",
}
_BOOLEANS: Final = {"#t": True, "#true": True, "#f": False, "#false": False}
_ESCAPE: Final = re.compile(
    r"\\(?:[xX]([0-9a-fA-F]+);|[ \t]*(?:\r\n?|\n)[ \t]*|(.))|\r\n?", re.DOTALL
)
_CODE: Final = re.compile(r"[xX]([0-9a-fA-F]+)")
_UNCLOSED: Final = {'"': "string", "|": "symbol", "#": "comment"}


class ReadError(Exception):
    def __init__(self, code: str, message: str, start: int, end: int) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.start = start
        self.end = end

    @property
    def is_incomplete(self) -> bool:
        """More input might complete the datum."""
        return self.code.startswith("unclosed")


class _Open:
    """A list or a prefix that awaits its data."""

    __slots__ = ("kind", "start", "end", "items", "dot")

    def __init__(self, kind: TokenKind, start: int, end: int) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.items: Vector = []
        # How many items came before the dot, or 0.
        self.dot = 0


class Reader:
    def __init__(self, text: str, position: int = 0, fold_case: bool = False) -> None:
        self.text = text
        self.position = position
        self.fold_case = fold_case
        # Where the last datum began.
        self.start = position
        self._labels: dict[str, Value] = {}

    def found_list(self, pair: Pair, start: int, end: int) -> None:
        """For a subclass that records places."""

    def found_comment(self, start: int, end: int) -> None:
        """For a subclass that keeps comments."""

    def read(self) -> Value:
        """The next datum, or `EOF`. Raises `ReadError`."""
        self._labels = {}
        stack: list[_Open] = []
        while True:
            kind, start, end = scan(self.text, self.position)
            self.position = end
            if not stack:
                self.start = start
            token = self.text[start:end]
            value: Value
            match kind:
                case "atom":
                    value = self._atom(token, start)
                case "close":
                    value = self._close(stack, start)
                case "open" | "open_vector" | "open_bytevector" | "abbreviation":
                    stack.append(_Open(kind, start, end))
                    continue
                case "datum_comment" | "label":
                    if kind == "label":
                        self._labels[token[:-1]] = Box()
                    stack.append(_Open(kind, start, end))
                    continue
                case "comment" | "block_comment":
                    self.found_comment(start, end)
                    continue
                case "string":
                    value = String(_unescape(token[1:-1], start + 1))
                case "quoted_symbol":
                    value = symbol(_unescape(token[1:-1], start + 1))
                case "character":
                    value = self._character(token[2:], start)
                case "dot":
                    top = stack[-1] if stack else None
                    if top is None or top.kind != "open" or not top.items or top.dot:
                        raise ReadError("misplaced-dot", "misplaced '.'", start, end)
                    top.dot = len(top.items)
                    continue
                case "directive":
                    if token not in ("#!fold-case", "#!no-fold-case"):
                        raise ReadError("bad-token", "unknown directive", start, end)
                    self.fold_case = token == "#!fold-case"
                    continue
                case "reference":
                    if token[:-1] not in self._labels:
                        raise ReadError("bad-label", "undefined label", start, end)
                    value = self._labels[token[:-1]]
                case "unclosed":
                    what = _UNCLOSED[token[0]]
                    message = f"this {what} is never closed"
                    raise ReadError(f"unclosed-{what}", message, start, start + 1)
                case "end":
                    if not stack:
                        return EOF
                    raise self._unfinished(stack)
                case _:
                    assert_never(kind)
            while stack and stack[-1].kind in ("abbreviation", "label"):
                value = self._prefixed(stack.pop(), value)
            if not stack:
                return self._resolved(value) if self._labels else value
            if stack[-1].kind == "datum_comment":
                stack.pop()
            else:
                stack[-1].items.append(value)

    def _unfinished(self, stack: list[_Open]) -> ReadError:
        lists = [each for each in stack if each.kind.startswith("open")]
        if not lists:
            top = stack[-1]
            return ReadError("unclosed-prefix", "expected a datum", top.start, top.end)
        message = "this parenthesis is never closed"
        return ReadError("unclosed-list", message, lists[-1].start, lists[-1].end)

    def _close(self, stack: list[_Open], at: int) -> Value:
        if not stack or not stack[-1].kind.startswith("open"):
            raise ReadError("unexpected-close", "unexpected parenthesis", at, at + 1)
        top = stack.pop()
        items = top.items
        if (self.text[top.start] == "[") != (self.text[at] == "]"):
            message = f"this parenthesis is closed by '{self.text[at]}'"
            raise ReadError("mismatched-close", message, top.start, top.end)
        if top.kind == "open_vector":
            return items
        if top.kind == "open_bytevector":
            octets = [each for each in items if type(each) is int and 0 <= each < 256]
            if len(octets) < len(items):
                message = "a bytevector holds integers from 0 to 255"
                raise ReadError("bad-bytevector", message, top.start, at + 1)
            return bytearray(octets)
        if top.dot and len(items) != top.dot + 1:
            message = "expected exactly one datum after '.'"
            raise ReadError("misplaced-dot", message, top.start, at + 1)
        tail = items.pop() if top.dot else NIL
        result = chain(items, tail)
        if type(result) is Pair:
            self.found_list(result, top.start, at + 1)
        return result

    def _prefixed(self, prefix: _Open, value: Value) -> Value:
        token = self.text[prefix.start : prefix.end]
        if prefix.kind == "abbreviation":
            return chain((symbol(_ABBREVIATIONS[token]), value), NIL)
        placeholder = self._labels[token[:-1]]
        if type(value) is Box or type(placeholder) is not Box:
            raise ReadError("bad-label", "ill-founded label", prefix.start, prefix.end)
        placeholder.value = self._labels[token[:-1]] = value
        return value

    @staticmethod
    def _resolved(datum: Value) -> Value:
        """Replaces the placeholders for labels that were used inside their own data."""
        pending, seen = [datum], set()

        def resolve(value: Value) -> Value:
            pending.append(value.value if type(value) is Box else value)
            return pending[-1]

        while pending:
            value = pending.pop()
            if id(value) not in seen:
                seen.add(id(value))
                if type(value) is Pair:
                    value.car, value.cdr = resolve(value.car), resolve(value.cdr)
                elif type(value) is list:
                    value[:] = map(resolve, value)
        return datum

    def _atom(self, token: str, start: int) -> Value:
        if token[0] in "0123456789+-.#":
            number = parse_number(token)
            if number is not None:
                return number
            if token[0] == "#":
                if token.lower() not in _BOOLEANS:
                    end = start + len(token)
                    raise ReadError("bad-token", "unknown '#' syntax", start, end)
                return _BOOLEANS[token.lower()]
        return symbol(token.casefold() if self.fold_case else token)

    def _character(self, name: str, start: int) -> str:
        if len(name) == 1:
            return name
        end = start + 2 + len(name)
        if code := _CODE.fullmatch(name):
            return _scalar(code[1], start, end)
        name = name.casefold() if self.fold_case else name
        if name not in CHARACTER_NAMES:
            raise ReadError("bad-character", "unknown character name", start, end)
        return CHARACTER_NAMES[name]


def _scalar(digits: str, start: int, end: int) -> str:
    code = int(digits, 16)
    if code > 0x10FFFF or 0xD800 <= code < 0xE000:
        raise ReadError("bad-character", "not a Unicode scalar value", start, end)
    return chr(code)


def _unescape(text: str, offset: int) -> str:
    def replace(found: re.Match[str]) -> str:
        start, end = offset + found.start(), offset + found.end()
        if found[0][0] == "\r":  # However the file ends its lines, a string has "\n".
            return "\n"
        if found[1]:
            return _scalar(found[1], start, end)
        if found[2] is None or found[2] in '"\\|':
            return found[2] or ""
        if found[2] not in ESCAPES:
            raise ReadError("bad-escape", "unknown escape", start, end)
        return ESCAPES[found[2]]

    return _ESCAPE.sub(replace, text) if "\\" in text or "\r" in text else text


def quoted_list(text: str) -> Pair:
    return as_pair(Reader(text).read())


def quoted_vector(text: str) -> Vector:
    return as_vector(Reader(text).read())
