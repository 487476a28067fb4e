"""What tables hold, for as long as only this chunk's own code can reach them.

Such a table has no metatable, since passing it to `setmetatable` lets it escape.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto

from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_INTEGER,
    FLOAT,
    INTEGER,
    LENGTH,
    STRING,
    TABLE,
    USERDATA,
    Type,
)
from intopy.languages.lua.types.network import (
    ANY_CELL,
    NIL_CELL,
    STRING_CELL,
    Cell,
    Network,
    escape,
    growing,
    hub,
)
from intopy.languages.lua.types.operations import join, restrict


class Part(Enum):
    """What a shape tracks besides the fields that the source names."""

    # Values under keys that are not strings.
    ITEMS = auto()
    # Values that a computed string key may read, and those stored through one.
    ANY_FIELD = auto()
    EVERY_FIELD = auto()
    # Keys that are not strings, and the result of `#`.
    KEYS = auto()
    LENGTH = auto()

    # An `Enum` hashes its name in Python code.
    __hash__ = object.__hash__


class Shape:
    """The tables of one constructor, and of all those that it has been merged with."""

    __slots__ = ("_has_escaped", "_network", "_parent", "_present", "_slots")

    def __init__(self, network: Network, present: set[str]) -> None:
        self._network = network
        # The fields that every one of the constructors sets.
        self._present = present
        self._slots: dict[str | Part, Cell] = {}
        self._parent: Shape | None = None
        self._has_escaped = False

    def _root(self) -> Shape:
        root = self
        while root._parent is not None:
            root = root._parent
        shape = self
        while shape._parent is not None:
            shape._parent, shape = root, shape._parent
        return root

    @property
    def has_escaped(self) -> bool:
        return self._root()._has_escaped

    def slot(self, key: str | Part) -> Cell:
        root = self if self._parent is None else self._root()
        if root._has_escaped:
            return ANY_CELL
        return root._slots.get(key) or root._create(key)

    def _create(self, key: str | Part) -> Cell:
        network, slots = self._network, self._slots
        cell = slots[key] = hub()
        if key is Part.LENGTH:
            keys = self.slot(Part.KEYS)
            network.watch(lambda: network.add(cell, _border(keys.type)), keys)
        elif key is Part.ANY_FIELD:
            network.flow(self.slot(Part.EVERY_FIELD), cell)
            for field in self._fields():
                network.flow(field, cell)
        elif key is Part.EVERY_FIELD:
            for field in self._fields():
                network.flow(cell, field)
        elif isinstance(key, str):
            if Part.EVERY_FIELD in slots:
                network.flow(slots[Part.EVERY_FIELD], cell)
            if Part.ANY_FIELD in slots:
                network.flow(cell, slots[Part.ANY_FIELD])
        if key not in self._present and key not in (Part.LENGTH, Part.EVERY_FIELD):
            network.flow(NIL_CELL, cell)
        return cell

    def _fields(self) -> list[Cell]:
        return [cell for key, cell in self._slots.items() if isinstance(key, str)]

    def escape(self) -> None:
        root = self._root()
        if not root._has_escaped:
            root._has_escaped = True
            if root._slots:
                self._network.deferred.append(root._forget)

    def _forget(self) -> None:
        for cell in self._slots.values():
            self._network.add(cell, ANY)

    def merge(self, other: Shape) -> None:
        self._network.deferred.append(lambda: self._root()._merge(other._root()))

    def _merge(self, other: Shape) -> None:
        if self is other:
            return
        if self._has_escaped or other._has_escaped:
            self.escape()
            other.escape()
            return
        if len(self._slots) < len(other._slots):
            self, other = other, self
        network = self._network
        for name in sorted(self._present - other._present):
            network.flow(NIL_CELL, self.slot(name))
        self._present &= other._present
        pairs = [(cell, self.slot(key)) for key, cell in other._slots.items()]
        other._parent = self
        for theirs, ours in pairs:
            network.watch(_equate(network, theirs, ours), theirs, ours)


def _equate(network: Network, first: Cell, second: Cell) -> Callable[[], None]:
    def rule() -> None:
        network.add(first, second.type, second.shape)
        network.add(second, first.type, first.shape)

    return rule


def _border(keys: Type) -> Type:
    """A length is zero or a key, and a sparse table's may be any of its keys."""
    return Type(INTEGER, 0, max(keys.high, 0) if keys.kinds & INTEGER else 0)


def _as_key(key: Type, _: Type) -> Type:
    key = restrict(key, ~STRING)
    if key.kinds & FLOAT:
        return join(key, ANY_INTEGER)
    # `table.sort` and `table.remove` may move an item to any place from the first.
    return join(key, Type(INTEGER, 1, 1)) if key.kinds & INTEGER else key


def is_raw(table: Cell) -> bool:
    shape = table.shape
    return table.type.kinds == TABLE and shape is not None and not shape.has_escaped


class Tables:
    """Reads and stores, on whatever a cell turns out to hold."""

    def __init__(self, network: Network, is_closed: bool) -> None:
        self._network = network
        # The kinds, tables aside, for which indexing may run code rather than fail.
        self._hooked = STRING | USERDATA if is_closed else ~TABLE

    def construct(self, present: set[str]) -> Cell:
        table = Cell(Type(TABLE))
        table.shape = Shape(self._network, present)
        return table

    def _is_foreign(self, table: Cell, hooked: int) -> bool:
        kinds = table.type.kinds
        return bool(kinds & hooked or (kinds & TABLE and table.shape is None))

    def slot(self, table: Cell, key: str | Part) -> Cell:
        """What reading one slot gives."""
        hooked = self._hooked & ~STRING if key is Part.LENGTH else self._hooked
        if table.readers is None and not table.type.kinds & STRING:
            if table.shape is None:
                return ANY_CELL
            if not table.type.kinds & hooked:
                return table.shape.slot(key)
        if table is ANY_CELL:
            return ANY_CELL
        network, result, is_linked = self._network, growing(), False

        def rule() -> None:
            nonlocal is_linked
            if self._is_foreign(table, hooked):
                network.add(result, ANY)
            elif table.type.kinds & STRING:
                network.add(result, LENGTH)
            if table.shape is not None and not is_linked:
                is_linked = True
                network.flow(table.shape.slot(key), result)

        network.watch(rule, table)
        return result

    def store_slot(self, table: Cell, key: str | Part, value: Cell) -> None:
        network, is_linked = self._network, False

        def rule() -> None:
            nonlocal is_linked
            if self._is_foreign(table, self._hooked):
                escape(value)
            if table.shape is not None and not is_linked:
                is_linked = True
                network.flow(value, table.shape.slot(key))

        if table.readers is None:
            rule()
        else:
            network.watch(rule, table)

    def _by_key(self, key: Cell, connect: Callable[[bool], None]) -> None:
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
            self._network.watch(rule, key)

    def read(self, table: Cell, key: Cell) -> Cell:
        # A metamethod would receive the key.
        escape(key)
        if table.readers is None and table.shape is None:
            return ANY_CELL
        result = growing()

        def connect(is_string: bool) -> None:
            part = Part.ANY_FIELD if is_string else Part.ITEMS
            self._network.flow(self.slot(table, part), result)

        self._by_key(key, connect)
        return result

    def store(self, table: Cell, key: Cell, value: Cell) -> None:
        escape(key)
        if table.readers is None and table.shape is None:
            escape(value)
            return

        def connect(is_string: bool) -> None:
            if is_string:
                self.store_slot(table, Part.EVERY_FIELD, value)
            else:
                self.store_slot(table, Part.ITEMS, value)
                stored = self._network.narrow(_as_key, key, NIL_CELL)
                self.store_slot(table, Part.KEYS, stored)

        self._by_key(key, connect)

    def entries(self, table: Cell) -> tuple[Cell, Cell]:
        """The keys and values that `next` gives, nil among both."""
        network = self._network
        keys = network.union([self.slot(table, Part.KEYS), STRING_CELL])
        parts = [self.slot(table, Part.ITEMS), self.slot(table, Part.ANY_FIELD)]
        return keys, network.union(parts)
