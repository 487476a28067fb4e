"""Things whose kind is to be guessed, and how evidence spreads among them."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import Final

from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NUMBER, STRING, TABLE

# Evidence besides the kinds: some number, such as a sum that starts at 0; an integer
# unless a float turns up, such as `n + 1`; and a key, which is seldom a float.
SOME_NUMBER: Final = 1024
INTEGRAL: Final = 2048
KEY: Final = 4096

# The parts of a subject; a parameter's is its position.
ITEM: Final = -1
RESULT: Final = -2
_DIMENSIONS: Final = 2


class Subject:
    __slots__ = ("given", "parts", "takers", "used_as", "users")

    def __init__(self) -> None:
        self.given = 0
        self.used_as = 0
        self.parts: dict[int, Subject] = {}
        # Those that it is assigned to, and those computed from it by arithmetic.
        self.takers: list[Subject] = []
        self.users: list[Subject] = []

    def part(self, key: int) -> Subject:
        return self.parts.get(key) or self.parts.setdefault(key, Subject())


class Evidence:
    def __init__(self) -> None:
        self._links: list[tuple[Subject, Subject]] = []
        self._changed: list[Subject] = []

    def give(self, subject: Subject, kinds: int) -> None:
        if kinds & ~subject.given:
            subject.given |= kinds
            self._changed.append(subject)

    def link(self, source: Subject, target: Subject) -> None:
        source.takers.append(target)
        self._links.append((source, target))

    def _share_items(self) -> None:
        """A table that is assigned or passed has the same items at both ends."""
        neighbours: defaultdict[Subject, list[Subject]] = defaultdict(list)
        for source, target in self._links:
            neighbours[source].append(target)
            neighbours[target].append(source)
        self._links = []
        for table in [subject for subject in neighbours if ITEM in subject.parts]:
            items, waiting = table.parts[ITEM], neighbours.pop(table, [])
            for other in waiting:
                if other in neighbours:
                    waiting += neighbours.pop(other)
                    theirs = other.part(ITEM)
                    self.link(items, theirs)
                    theirs.takers.append(items)

    def spread(self) -> None:
        for _ in range(_DIMENSIONS):
            self._share_items()
        changed = self._changed
        while changed:
            subject = changed.pop()
            given = subject.given
            for taker in subject.takers:
                if taker.given != given:
                    self.give(taker, given)
            for user in subject.users:
                self.give(user, computed_from(given))


@cache
def guess(given: int, used_as: int, possible: int) -> int:
    """One kind or `NUMBER`, from among those possible, or 0."""
    is_integral = (given | used_as) & (INTEGER | INTEGRAL | KEY)
    for evidence in (given, used_as):
        if evidence & (SOME_NUMBER | INTEGRAL) and not evidence & FLOAT:
            evidence |= INTEGER if is_integral else NUMBER
        evidence &= possible
        if evidence in (INTEGER, FLOAT, NUMBER, STRING, TABLE):
            return evidence
    return 0


def computed_from(kinds: int) -> int:
    integral = INTEGRAL if kinds & (INTEGER | INTEGRAL) else 0
    return kinds & (FLOAT | SOME_NUMBER) | integral
