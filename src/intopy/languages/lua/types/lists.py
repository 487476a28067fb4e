"""Lists of values, as calls take and give them, while their types are still growing."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Final, NamedTuple

from intopy.analysis import ranges
from intopy.languages.lua.types.constraint_graph import (
    ANY_CELL,
    NEVER_CELL,
    NIL_CELL,
    ConstraintGraph,
    TypeCell,
    constant_cell,
    cyclic_cell,
    escape,
)
from intopy.languages.lua.types.lattice import INTEGER, LENGTH, NEVER, Results, Type

# A larger bound on a count comes from widening, and stands for none.
_MAX_COUNT: Final = 254


class CellList(NamedTuple):
    """Like `Results`, but of cells; `size` holds the count as an integer range."""

    leading: Sequence[TypeCell]
    rest: TypeCell
    size: TypeCell

    def at(self, position: int) -> TypeCell:
        return self.leading[position] if position < len(self.leading) else self.rest

    def exact_count(self) -> int | None:
        """The count, if the syntax alone settles it."""
        _, low, high = self.size.type
        return low if self.size.readers is None and low == high else None


ANY_VALUES: Final = CellList((), ANY_CELL, TypeCell(LENGTH))
NO_RETURN: Final = CellList((), NEVER_CELL, NEVER_CELL)


@lru_cache(maxsize=64)
def _size(count: int) -> TypeCell:
    return TypeCell(Type(INTEGER, count, count))


def exactly(cells: Sequence[TypeCell]) -> CellList:
    return CellList(cells, NIL_CELL, _size(len(cells)))


def prepend(graph: ConstraintGraph, cells: list[TypeCell], tail: CellList) -> CellList:
    if not cells:
        return tail
    count = len(cells)

    def longer(size: Type) -> Type:
        if not size.kinds:
            return NEVER
        return Type(INTEGER, size.low + count, min(size.high + count, ranges.LONGEST))

    size = graph.derive(longer, tail.size)
    return CellList([*cells, *tail.leading], tail.rest, size)


def empty_list(width: int) -> CellList:
    """A list for others to flow into, which keeps this many positions apart."""
    return CellList([cyclic_cell() for _ in range(width)], cyclic_cell(), cyclic_cell())


def flow_values(graph: ConstraintGraph, source: CellList, target: CellList) -> None:
    for position, cell in enumerate(target.leading):
        graph.flow(source.at(position), cell)
    for cell in source.leading[len(target.leading) :]:
        graph.flow(cell, target.rest)
    graph.flow(source.rest, target.rest)
    graph.flow(source.size, target.size)


def escape_values(values: CellList, start: int = 0) -> None:
    for cell in values.leading[start:]:
        escape(cell)
    escape(values.rest)


def from_results(results: Results) -> CellList:
    if not results.at(0).kinds:
        return NO_RETURN
    most = ranges.LONGEST if results.most is None else results.most
    return CellList(
        [constant_cell(value) for value in results.leading],
        constant_cell(results.rest),
        TypeCell(Type(INTEGER, results.fewest, most)),
    )


def to_results(values: CellList) -> Results | None:
    """The solved list, or None if no run can make it."""
    kinds, fewest, most = values.size.type
    if not kinds:
        return None
    if most > _MAX_COUNT:
        leading = tuple(cell.solved() for cell in values.leading)
        results = Results(fewest, None, leading, values.rest.type)
    else:
        leading = tuple(values.at(position).solved() for position in range(most))
        results = Results(fewest, most, leading, NIL_CELL.type)
    return None if NEVER in leading or results.rest == NEVER else results
