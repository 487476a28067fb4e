"""The graph over which type prediction spreads its evidence."""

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

# The parts of a place; a parameter's is its position.
ITEM: Final = -1
RESULT: Final = -2
# How many levels of nested tables share their items.
_DIMENSIONS: Final = 2


class Place:
    """What holds values: a variable, all fields of one name, or a part of either."""

    __slots__ = ("assigned_to", "given", "operand_of", "parts", "used_as")

    def __init__(self) -> None:
        # The kinds that are stored in it, and those that its uses suggest.
        self.given = 0
        self.used_as = 0
        self.parts: dict[int, Place] = {}
        # Those that it is assigned to, and those computed from it by arithmetic.
        self.assigned_to: list[Place] = []
        self.operand_of: list[Place] = []

    def part(self, key: int) -> Place:
        return self.parts.get(key) or self.parts.setdefault(key, Place())


class Evidence:
    def __init__(self) -> None:
        self._links: list[tuple[Place, Place]] = []
        self._changed: list[Place] = []

    def give(self, place: Place, kinds: int) -> None:
        if kinds & ~place.given:
            place.given |= kinds
            self._changed.append(place)

    def link(self, source: Place, target: Place) -> None:
        source.assigned_to.append(target)
        self._links.append((source, target))

    def _share_items(self) -> None:
        """A table that is assigned or passed has the same items at both ends."""
        neighbours: defaultdict[Place, list[Place]] = defaultdict(list)
        for source, target in self._links:
            neighbours[source].append(target)
            neighbours[target].append(source)
        self._links = []
        for table in [place for place in neighbours if ITEM in place.parts]:
            items, waiting = table.parts[ITEM], neighbours.pop(table, [])
            for other in waiting:
                if other in neighbours:
                    waiting += neighbours.pop(other)
                    theirs = other.part(ITEM)
                    self.link(items, theirs)
                    theirs.assigned_to.append(items)

    def spread(self) -> None:
        for _ in range(_DIMENSIONS):
            self._share_items()
        changed = self._changed
        while changed:
            place = changed.pop()
            given = place.given
            for taker in place.assigned_to:
                if taker.given != given:
                    self.give(taker, given)
            for user in place.operand_of:
                self.give(user, computed_from(given))


@cache
def predict(given: int, used_as: int, possible: int) -> int:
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
