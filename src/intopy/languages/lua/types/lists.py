"""Lists of values, as calls take and give them, while their types are still growing."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Final, NamedTuple

from intopy.analysis import ranges
from intopy.languages.lua.types.lattice import INTEGER, LENGTH, NEVER, Results, Type
from intopy.languages.lua.types.network import (
    ANY_CELL,
    NEVER_CELL,
    NIL_CELL,
    Cell,
    Network,
    escape,
    fixed,
    hub,
)

# A larger bound on a count comes from widening, and stands for none.
_MOST_COUNTED: Final = 254


class Values(NamedTuple):
    """Like `Results`, but of cells; `size` holds the count as an integer range."""

    leading: Sequence[Cell]
    rest: Cell
    size: Cell

    def at(self, position: int) -> Cell:
        return self.leading[position] if position < len(self.leading) else self.rest

    def exact_count(self) -> int | None:
        """The count, if the syntax alone settles it."""
        _, low, high = self.size.type
        return low if self.size.readers is None and low == high else None


ANY_VALUES: Final = Values((), ANY_CELL, Cell(LENGTH))
NO_RETURN: Final = Values((), NEVER_CELL, NEVER_CELL)


@lru_cache(maxsize=64)
def _size(count: int) -> Cell:
    return Cell(Type(INTEGER, count, count))


def exactly(cells: Sequence[Cell]) -> Values:
    return Values(cells, NIL_CELL, _size(len(cells)))


def prepend(network: Network, cells: list[Cell], tail: Values) -> Values:
    if not cells:
        return tail
    count = len(cells)

    def longer(size: Type) -> Type:
        if not size.kinds:
            return NEVER
        return Type(INTEGER, size.low + count, min(size.high + count, ranges.LONGEST))

    size = network.derive(longer, tail.size)
    return Values([*cells, *tail.leading], tail.rest, size)


def gathering(width: int) -> Values:
    """A list for others to flow into, which keeps this many positions apart."""
    return Values([hub() for _ in range(width)], hub(), hub())


def flow_values(network: Network, source: Values, target: Values) -> None:
    for position, cell in enumerate(target.leading):
        network.flow(source.at(position), cell)
    for cell in source.leading[len(target.leading) :]:
        network.flow(cell, target.rest)
    network.flow(source.rest, target.rest)
    network.flow(source.size, target.size)


def escape_values(values: Values, start: int = 0) -> None:
    for cell in values.leading[start:]:
        escape(cell)
    escape(values.rest)


def from_results(results: Results) -> Values:
    if not results.at(0).kinds:
        return NO_RETURN
    most = ranges.LONGEST if results.most is None else results.most
    return Values(
        [fixed(value) for value in results.leading],
        fixed(results.rest),
        Cell(Type(INTEGER, results.fewest, most)),
    )


def to_results(values: Values) -> Results | None:
    """The settled list, or nothing if no run can make it."""
    kinds, fewest, most = values.size.type
    if not kinds:
        return None
    if most > _MOST_COUNTED:
        leading = tuple(cell.type for cell in values.leading)
        results = Results(fewest, None, leading, values.rest.type)
    else:
        leading = tuple(values.at(position).type for position in range(most))
        results = Results(fewest, most, leading, NIL_CELL.type)
    return None if NEVER in leading or results.rest == NEVER else results
