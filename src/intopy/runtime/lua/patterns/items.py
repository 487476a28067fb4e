"""Parsing a Lua pattern into a list of items."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, Literal, NamedTuple, TypeAlias

_MAX_CAPTURES: Final = 32
# How many choices and captures Lua's matcher can have pending.
MAX_DEPTH: Final = 199

# A set of bytes is an integer with one bit for each.
EVERY_BYTE: Final = (1 << 256) - 1

Kind: TypeAlias = Literal[
    "one",
    "?",
    "*",
    "+",
    "-",
    "open",
    "close",
    "position",
    "reference",
    "balance",
    "frontier",
    "end",
    "error",
]
_REPEATS: Final[dict[str, Kind]] = {"?": "?", "*": "*", "+": "+", "-": "-"}
CAPTURE_MARKS: Final = frozenset({"open", "close", "position"})
REPEATS: Final = frozenset(_REPEATS)
# The kinds for which Lua's matcher recurses, and which count towards `MAX_DEPTH`.
ADDS_DEPTH: Final = CAPTURE_MARKS | REPEATS


class Item(NamedTuple):
    kind: Kind
    members: int = 0
    # The capture that it opens, closes or refers to, counted from 1.
    capture: int = 0
    # The two delimiters of a balance, or the message of an error.
    text: str = ""


# Filled as each byte is first met.
_PLAIN_ITEMS: Final[dict[str, Item]] = {}


class _Malformed(Exception):
    pass


def _between(low: str, high: str) -> int:
    return (2 << ord(high)) - (1 << ord(low)) if low <= high else 0


_LETTERS: Final = _between("a", "z") | _between("A", "Z")
_DIGITS: Final = _between("0", "9")
_CLASSES: Final = {
    "a": _LETTERS,
    "c": _between("\0", "\x1f") | 1 << 127,
    "d": _DIGITS,
    "g": _between("!", "~"),
    "l": _between("a", "z"),
    "p": _between("!", "~") & ~(_LETTERS | _DIGITS),
    "s": _between("\t", "\r") | 1 << ord(" "),
    "u": _between("A", "Z"),
    "w": _LETTERS | _DIGITS,
    "x": _DIGITS | _between("a", "f") | _between("A", "F"),
    "z": 1,
}
_CLASSES.update({name.upper(): bits ^ EVERY_BYTE for name, bits in _CLASSES.items()})


def is_regular(items: list[Item]) -> bool:
    """Whether `re` can match the items, and matching them can raise no error."""
    kinds = [item.kind for item in items]
    return not (
        "balance" in kinds
        or "error" in kinds
        or kinds.count("open") != kinds.count("close")
        or sum(map(ADDS_DEPTH.__contains__, kinds)) > MAX_DEPTH
    )


def parse_pattern(pattern: str) -> list[Item]:
    """The items of a pattern without its anchor.

    Lua reports a malformed pattern only if matching reaches the bad part, so that
    becomes a last item of the kind "error".
    """
    reader = _Reader(pattern)
    items: list[Item] = []
    try:
        while (offset := reader.offset) < len(pattern):
            # Most items are one byte, and no repeat follows.
            plain = _PLAIN_ITEMS.get(pattern[offset])
            if plain is None or pattern[offset + 1 : offset + 2] in _REPEATS:
                items.append(reader.item())
            else:
                items.append(plain)
                reader.offset += 1
    except _Malformed as error:
        items.append(Item("error", text=str(error)))
    return items


class _Reader:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.offset = 0
        self.capture_count = 0
        self.unclosed: list[int] = []
        self.positions: list[int] = []

    def take(self) -> str:
        self.offset += 1
        return self.pattern[self.offset - 1 : self.offset]

    def peek(self) -> str:
        return self.pattern[self.offset : self.offset + 1]

    def accept(self, character: str) -> bool:
        found = self.peek() == character
        self.offset += found
        return found

    def item(self) -> Item:
        character = self.take()
        if character == "(":
            return self.capture()
        if character == ")":
            if not self.unclosed:
                raise _Malformed("invalid pattern capture")
            return Item("close", capture=self.unclosed.pop())
        if character == "$" and not self.peek():
            return Item("end")
        if character == "%":
            return self.escape()
        if character == "[":
            return self.repeated(self.bracketed())
        if character not in ".$":
            _PLAIN_ITEMS[character] = Item("one", 1 << ord(character))
        return self.repeated(EVERY_BYTE if character == "." else 1 << ord(character))

    def repeated(self, members: int) -> Item:
        kind = _REPEATS.get(self.peek(), "one")
        self.offset += kind != "one"
        return Item(kind, members)

    def capture(self) -> Item:
        if self.capture_count == _MAX_CAPTURES:
            raise _Malformed("too many captures")
        self.capture_count += 1
        if self.accept(")"):
            self.positions.append(self.capture_count)
            return Item("position", capture=self.capture_count)
        self.unclosed.append(self.capture_count)
        return Item("open", capture=self.capture_count)

    def escape(self) -> Item:
        character = self.take()
        if not character:
            raise _Malformed("malformed pattern (ends with '%')")
        if character == "b":
            delimiters = self.take() + self.take()
            if len(delimiters) < 2:
                raise _Malformed("malformed pattern (missing arguments to '%b')")
            return Item("balance", 1 << ord(delimiters[0]), text=delimiters)
        if character == "f":
            if not self.accept("["):
                raise _Malformed("missing '[' after '%f' in pattern")
            return Item("frontier", self.bracketed())
        if "0" <= character <= "9":
            capture = int(character)
            if not 0 < capture <= self.capture_count or capture in self.unclosed:
                raise _Malformed(f"invalid capture index %{capture}")
            if capture in self.positions:  # no text equals a position
                return Item("one", 0)
            return Item("reference", capture=capture)
        return self.repeated(_escaped(character))

    def bracketed(self) -> int:
        """Reads the rest of a `[set]`."""
        is_complement = self.accept("^")
        start = self.offset
        while self.offset == start or not self.accept("]"):
            character = self.take()
            if not character:
                raise _Malformed("malformed pattern (missing ']')")
            self.offset += character == "%"
        members = _set_members(self.pattern, start, self.offset - 1)
        return members ^ EVERY_BYTE if is_complement else members


def _escaped(character: str) -> int:
    return _CLASSES.get(character) or 1 << ord(character)


def _set_members(pattern: str, offset: int, stop: int) -> int:
    members = 0
    while offset < stop:
        character = pattern[offset]
        if character == "%":
            members |= _escaped(pattern[offset + 1])
            offset += 2
        elif pattern[offset + 1] == "-" and offset + 2 < stop:
            members |= _between(character, pattern[offset + 2])
            offset += 3
        else:
            members |= 1 << ord(character)
            offset += 1
    return members


def count_captures(items: Iterable[Item]) -> int:
    return max([0] + [item.capture for item in items])
