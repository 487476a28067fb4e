"""Reads and stores on tables, which are followed until they escape to unseen code.

Until then a table has no metatable, since passing it to `setmetatable` is an escape.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Literal, TypeAlias

from intopy.languages.lua.types.constraint_graph import (
    ANY_CELL,
    NIL_CELL,
    STRING_CELL,
    ConstraintGraph,
    Part,
    Shape,
    TypeCell,
    empty_cell,
    escape,
)
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_INTEGER,
    FLOAT,
    INTEGER,
    LENGTH,
    NEVER,
    NIL,
    STRING,
    TABLE,
    USERDATA,
    Type,
)
from intopy.languages.lua.types.operations import join, restrict

# What the syntax says of a key:
#   within   it is at most the table's length, unless the table is irregular
#   last     it is `#t`
#   next     it is `#t + 1`
#   filling  it is one more than the length, if no earlier turn of its loop stored nil
Position: TypeAlias = Literal["anywhere", "within", "last", "next", "filling"]


def _as_key(key: Type, _: Type) -> Type:
    key = restrict(key, ~STRING)
    if key.kinds & FLOAT:
        return join(key, ANY_INTEGER)
    # `table.sort` and `table.remove` may move an item to any place from the first.
    return join(key, Type(INTEGER, 1, 1)) if key.kinds & INTEGER else key


def is_raw(table: TypeCell) -> bool:
    shape = table.shape
    return table.type.kinds == TABLE and shape is not None and not shape.has_escaped


def is_present(position: Position, key: Type, first_length: Type) -> bool:
    """Whether the table surely has an item under a key, as far as is known yet."""
    if not key.kinds or not first_length.kinds:
        return True
    return (
        key.kinds == first_length.kinds == INTEGER
        and key.low > 0
        and (position in ("within", "last") or key.high <= first_length.low)
    )


def _gap(position: Position, key: Type, value: Type, first_length: Type) -> Type:
    """Nil if a store may make its table irregular."""
    is_in_order = position == "filling" or is_present(position, key, first_length)
    return NEVER if is_in_order and not value.may_be(NIL) else NIL_CELL.type


class Tables:
    """Reads and stores, on whatever a cell turns out to hold."""

    def __init__(self, graph: ConstraintGraph, is_whole_program: bool) -> None:
        self._graph = graph
        # The kinds, tables aside, for which indexing may run code rather than fail.
        self._with_metamethods = STRING | USERDATA if is_whole_program else ~TABLE
        self._follows_lengths = is_whole_program

    def construct(self, present: set[str], items: int) -> TypeCell:
        table = TypeCell(Type(TABLE))
        table.shape = Shape(self._graph, present, items)
        return table

    def _is_opaque(self, table: TypeCell, with_metamethods: int) -> bool:
        kinds = table.type.kinds
        return bool(kinds & with_metamethods or (kinds & TABLE and table.shape is None))

    def slot(self, table: TypeCell, key: str | Part) -> TypeCell:
        """What reading one slot gives."""
        with_metamethods = (
            self._with_metamethods & ~STRING
            if key is Part.LENGTH
            else self._with_metamethods
        )
        if table.readers is None and not table.type.kinds & STRING:
            if table.shape is None:
                return ANY_CELL
            if not table.type.kinds & with_metamethods:
                return table.shape.slot(key)
        if table is ANY_CELL:
            return ANY_CELL
        graph, result, is_linked = self._graph, empty_cell(), False

        def rule() -> None:
            nonlocal is_linked
            if self._is_opaque(table, with_metamethods):
                graph.add(result, ANY)
            elif table.type.kinds & STRING:
                graph.add(result, LENGTH)
            if table.shape is not None and not is_linked:
                is_linked = True
                graph.flow(table.shape.slot(key), result)

        graph.watch(rule, table)
        return result

    def store_slot(self, table: TypeCell, key: str | Part, value: TypeCell) -> None:
        graph, is_linked = self._graph, False

        def rule() -> None:
            nonlocal is_linked
            if self._is_opaque(table, self._with_metamethods):
                escape(value)
            if table.shape is not None and not is_linked:
                is_linked = True
                graph.flow(value, table.shape.slot(key))

        if table.readers is None:
            rule()
        else:
            graph.watch(rule, table)

    def _by_key(self, key: TypeCell, connect: Callable[[bool], None]) -> None:
        """Calls `connect` once for string keys and once for others, as they appear."""
        done = 0

        def rule() -> None:
            nonlocal done
            for kinds in (STRING, ~STRING):
                if key.type.kinds & kinds & ~done:
                    done |= kinds
                    connect(kinds == STRING)

        if key.readers is None:
            rule()
        else:
            self._graph.watch(rule, key)

    def read(self, table: TypeCell, key: TypeCell, position: Position) -> TypeCell:
        # A metamethod would receive the key.
        escape(key)
        if table.readers is None and table.shape is None:
            return ANY_CELL
        result = empty_cell()

        def connect(is_string: bool) -> None:
            values = self.slot(table, Part.ANY_FIELD if is_string else Part.ITEMS)
            if is_string or not self._follows_lengths:
                return self._graph.flow(values, result)
            first_length = self.slot(table, Part.FIRST_LENGTH)

            def rule() -> None:
                found = values.type
                if found != ANY and is_present(position, key.type, first_length.type):
                    found = restrict(found, ~NIL)
                self._graph.add(result, found, values.shape)

            return self._graph.watch(rule, values, key, first_length)

        self._by_key(key, connect)
        return result

    def irregular_if_nil(self, table: TypeCell, value: TypeCell) -> None:
        """For a value that becomes an item."""
        if self._follows_lengths and value.possible_kinds & NIL:
            self.store_slot(table, Part.FIRST_LENGTH, self._graph.only(value, NIL))

    def store(
        self,
        table: TypeCell,
        key: TypeCell,
        value: TypeCell,
        position: Position = "anywhere",
    ) -> None:
        escape(key)
        if table.readers is None and table.shape is None:
            escape(value)
            return

        def connect(is_string: bool) -> None:
            if is_string:
                self.store_slot(table, Part.EVERY_FIELD, value)
            else:
                self.store_slot(table, Part.ITEMS, value)
                stored = self._graph.narrow(_as_key, key, NIL_CELL)
                self.store_slot(table, Part.KEYS, stored)
                if self._follows_lengths and position != "next":
                    inputs = key, value, self.slot(table, Part.FIRST_LENGTH)
                    gap = self._graph.derive(partial(_gap, position), *inputs)
                    self.store_slot(table, Part.FIRST_LENGTH, gap)

        self._by_key(key, connect)

    def entries(self, table: TypeCell) -> tuple[TypeCell, TypeCell]:
        """The keys and values that `next` gives, nil among both."""
        graph = self._graph
        keys = graph.union([self.slot(table, Part.KEYS), STRING_CELL])
        parts = [self.slot(table, Part.ITEMS), self.slot(table, Part.ANY_FIELD)]
        return keys, graph.union(parts)
