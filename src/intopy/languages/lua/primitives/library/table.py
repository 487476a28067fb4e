"""The rules of the `table` library."""

from __future__ import annotations

from typing import Final

from intopy.analysis import ranges
from intopy.languages.lua.primitives.calls import (
    Call,
    Parameters,
    WrittenCall,
    count_only,
    items_of,
)
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types.constraint_graph import NIL_CELL, Part, escape
from intopy.languages.lua.types.lattice import INTEGER, NEVER, NIL, TABLE, Type
from intopy.languages.lua.types.lists import ANY_VALUES, CellList, exactly
from intopy.languages.lua.types.operations import join, to_integer


def _key_after(length: Type) -> Type:
    length = to_integer(length)
    if not length.kinds:
        return NEVER
    return Type(INTEGER, *ranges.add(length, Type(INTEGER, 1, 1)))


def _type_insert(call: Call) -> CellList:
    values, table = call.values, call.values.at(0)
    key = call.graph.derive(_key_after, call.tables.slot(table, Part.LENGTH))
    if values.exact_count() != 3:
        call.tables.store(table, key, values.at(1), "next")
    if values.exact_count() != 2:
        call.tables.store(table, key, values.at(2), "filling")
    return exactly([])


def _type_remove(call: Call) -> CellList:
    call.tables.irregular_if_nil(call.values.at(0), NIL_CELL)
    return exactly([items_of(call)])


def _insert_parameters(declared: Parameters, call: WrittenCall) -> Parameters:
    if len(call.texts) == 3 and not call.is_open:
        return Parameters([TABLE, INTEGER], 3)
    return declared._replace(counts=(2, 3))


def _moved_keys(*bounds: Type) -> Type:
    first, last, position = map(to_integer, bounds)
    if NEVER in (first, last, position):
        return NEVER
    end = ranges.add(position, ranges.subtract(last, first))
    return join(position, Type(INTEGER, *end))


def _type_move(call: Call) -> CellList | None:
    graph, values = call.graph, call.values
    if values.exact_count() not in (4, 5):
        return None
    table = graph.only(graph.union([values.at(0), values.at(4)]), ~NIL)
    key = graph.derive(_moved_keys, *values.leading[1:4])
    call.tables.store(table, key, items_of(call))
    return exactly([table])


def _type_sort(call: Call) -> CellList:
    # The comparison, or a metamethod of one item, receives the others.
    escape(items_of(call))
    return exactly([])


def _sort_parameters(declared: Parameters, call: WrittenCall) -> Parameters:
    """The comparison is checked only if there is something to sort."""
    return Parameters(declared.kinds[:1], declared.required)


MEMBERS: Final = (
    Member("table.concat", exposes="nothing"),
    Member(
        "table.insert",
        typing=_type_insert,
        exposes="contents",
        parameters=_insert_parameters,
    ),
    Member("table.move", typing=_type_move, parameters=count_only),
    Member(
        "table.remove",
        typing=_type_remove,
        exposes="contents",
        has_doubtful_results=True,
    ),
    Member(
        "table.sort", typing=_type_sort, exposes="contents", parameters=_sort_parameters
    ),
    Member(
        "table.unpack",
        typing=lambda call: CellList((), items_of(call), ANY_VALUES.size),
        exposes="contents",
        parameters=count_only,
        has_doubtful_results=True,
    ),
)
