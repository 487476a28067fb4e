"""Summaries of what happened at one place. `|` gives one that covers both sides."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from itertools import zip_longest
from typing import Final, Protocol, Self, TypeVar

from intopy.languages.lua.ir.nodes import Span
from intopy.languages.lua.types.lattice import (
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    NIL,
    Type,
)

# Stands for the constructor of a table that the library or outside code made.
OUTSIDE: Final = Span("", 0, 0)


class _Summary(Protocol):
    def __or__(self, other: Self, /) -> Self: ...


_Key = TypeVar("_Key")
_Merged = TypeVar("_Merged", bound=_Summary)


def gathered(pairs: Iterable[tuple[_Key, _Merged]]) -> dict[_Key, _Merged]:
    """One summary for each key."""
    found: dict[_Key, _Merged] = {}
    for key, summary in pairs:
        found[key] = found[key] | summary if key in found else summary
    return found


def merged(
    first: Mapping[_Key, _Merged], second: Mapping[_Key, _Merged]
) -> dict[_Key, _Merged]:
    return gathered((*first.items(), *second.items()))


@dataclass(frozen=True, slots=True)
class Seen:
    """Some values. It is false if there were none."""

    kinds: int = 0
    # The least and the greatest integer, which are crossed if there was none.
    low: int = MAX_INTEGER
    high: int = MIN_INTEGER
    # The constructors that made the tables.
    tables: frozenset[Span] = frozenset()
    # No string had a byte above 127.
    is_ascii: bool = True

    def __bool__(self) -> bool:
        return self.kinds != 0

    def __or__(self, other: Seen) -> Seen:
        return Seen(
            self.kinds | other.kinds,
            min(self.low, other.low),
            max(self.high, other.high),
            self.tables | other.tables,
            self.is_ascii and other.is_ascii,
        )

    @property
    def has_nil(self) -> bool:
        return bool(self.kinds & NIL)

    @property
    def type(self) -> Type:
        if self.kinds & INTEGER:
            return Type(self.kinds, self.low, self.high)
        return Type(self.kinds)

    @property
    def magnitude(self) -> int:
        """How far an integer was from zero, at most."""
        return max(-self.low, self.high, 0)


NOTHING: Final = Seen()


@dataclass(frozen=True, slots=True)
class SeenResults:
    """Lists of values: a call's results, or `...`."""

    fewest: int
    most: int
    # The values at each of the first positions, and then at all later ones. A list
    # that was too short adds nothing to a position.
    leading: tuple[Seen, ...]
    rest: Seen = NOTHING

    def __or__(self, other: SeenResults) -> SeenResults:
        pairs = zip_longest(self.leading, other.leading, fillvalue=NOTHING)
        return SeenResults(
            min(self.fewest, other.fewest),
            max(self.most, other.most),
            tuple(mine | theirs for mine, theirs in pairs),
            self.rest | other.rest,
        )

    def at(self, position: int) -> Seen:
        """What a variable would take from a position, which counts from 0."""
        seen = self.leading[position] if position < len(self.leading) else self.rest
        return seen if position < self.fewest else seen | Seen(NIL)


class Access(Flag):
    """What reads or stores of one field did. It is false if there were none."""

    # A read gave a value, or nil.
    FOUND = auto()
    MISSED = auto()
    # The key was an integer below 1.
    BELOW_ONE = auto()
    # A store replaced a value; went just past the end of a list; went further than
    # that, or into a hole; or added a key that is no positive integer.
    OVERWROTE = auto()
    APPENDED = auto()
    LEFT_GAP = auto()
    INSERTED = auto()
    # A store of nil removed a list's last item; removed anything else; found nothing.
    POPPED = auto()
    REMOVED = auto()
    REMOVED_NOTHING = auto()


@dataclass(frozen=True, slots=True)
class Contents:
    """What the project's code put in the tables from one constructor.

    It covers constructors, assignments, `table.insert` and `rawset`. A store that met
    tables from several constructors counts in full for each.
    """

    # By constant string keys.
    fields: Mapping[str, Seen] = field(default_factory=dict)
    # By any other key. A list's positions count only as integers from 1.
    keys: Seen = NOTHING
    values: Seen = NOTHING

    def __or__(self, other: Contents) -> Contents:
        return Contents(
            merged(self.fields, other.fields),
            self.keys | other.keys,
            self.values | other.values,
        )
