"""The types that flow between functions, variables, arrays and hashes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Final, Literal, TypeAlias

from intopy.languages.monkey import nodes
from intopy.languages.monkey.lattice import (
    ANY,
    NEVER,
    NULL,
    UNKNOWN,
    Origin,
    Type,
    join,
    widened,
)
from intopy.languages.monkey.scopes import Variable

# An abstract location holds the join of all that is ever stored there. A container has
# one for all its values, one for those under computed keys, and one per literal key.
Location: TypeAlias = (
    tuple[Literal["variable", "argument"], Variable]
    | tuple[Literal["result", "all", "computed"], Origin]
    | tuple[Literal["literal"], Origin, int | str]
)

_MOST_ORIGINS: Final = 48
_CHANGES_BEFORE_WIDENING: Final = 3


class Flow:
    def __init__(self, is_conservative: bool) -> None:
        """If conservative, every location may hold anything."""
        self.is_conservative = is_conservative
        self.changes = 0
        # The values that unknown code can reach.
        self.escaped: dict[Origin, None] = {}
        self._types: dict[Location, Type] = {}
        self._order: dict[Origin, int] = {UNKNOWN: 0}
        self._changes: Counter[Location] = Counter()

    def at(self, location: Location) -> Type:
        return ANY if self.is_conservative else self._types.get(location, NEVER)

    def put(self, location: Location, value: Type) -> bool:
        """Whether that changed the location's type."""
        old = self.at(location)
        new = join(old, value)
        if UNKNOWN in new.origins or len(new.origins) > _MOST_ORIGINS:
            self.escape(new)
            new = new._replace(origins=ANY.origins)
        if new == old:
            return False
        self.changes += 1
        self._changes[location] += 1
        should_widen = self._changes[location] > _CHANGES_BEFORE_WIDENING
        self._types[location] = widened(old, new) if should_widen else new
        return True

    def escape(self, value: Type) -> None:
        for origin in self.in_order(value.origins):
            self.changes += origin not in self.escaped
            self.escaped[origin] = None

    def made_by(self, kinds: int, origin: Origin) -> Type:
        self._order.setdefault(origin, len(self._order))
        return Type(kinds, origins=frozenset({origin}))

    def in_order(self, origins: Iterable[Origin]) -> list[Origin]:
        """Widening depends on order, and the output must not depend on addresses."""
        return sorted(origins, key=self._order.__getitem__)

    def store(self, container: Origin, key: int | str | None, value: Type) -> None:
        self.put(("all", container), value)
        if key is None:
            self.put(("computed", container), value)
        else:
            self.put(("literal", container, key), value)

    def has_key(self, container: Origin, key: int | str) -> bool:
        return ("literal", container, key) in self._types

    def contents(self, container: Type) -> Type:
        """Any one of the values inside."""
        result = ANY if UNKNOWN in container.origins else NEVER
        for origin in container.origins:
            result = join(result, self.at(("all", origin)))
        return result

    def fetch(self, container: Type, key: int | str | None) -> Type:
        """The result of indexing, with a literal key or else None."""
        if key is None or UNKNOWN in container.origins:
            return join(self.contents(container), Type(NULL))
        result = NEVER
        for origin in container.origins:
            found = self.at(("literal", origin, key))
            result = join(result, found if found.kinds else Type(NULL))
            result = join(result, self.at(("computed", origin)))
        return result

    def within(self, origins: Iterable[Origin]) -> set[Origin]:
        """These, and all that they hold, however deeply."""
        found = set(origins)
        pending = list(found)
        while pending:
            inner = self.at(("all", pending.pop())).origins - found
            found |= inner
            pending += inner
        return found


def literal_key(key: nodes.Expression) -> int | str | None:
    return key.value if isinstance(key, nodes.Integer | nodes.String) else None
