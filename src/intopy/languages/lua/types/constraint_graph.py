"""The constraint graph that inference solves.

Its nodes are cells, which each hold a type. Its edges are rules, which add to one cell
what follows from others. A cell's tables have a `Shape`, whose fields are cells too.

A rule runs again only when one of its inputs grows, and widening lets each cell grow a
bounded number of times. So the work is linear in the rules, however loops nest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial
from heapq import heappop, heappush
from typing import Final

from intopy.analysis import ranges
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_KIND,
    BOOLEAN,
    FUNCTION,
    INTEGER,
    NEVER,
    NIL,
    STRING,
    TABLE,
    TableType,
    Type,
)
from intopy.languages.lua.types.operations import join, restrict

# How often a cell's range may grow before it is widened.
_CYCLIC_GROWTHS: Final = 4
_GROWTHS: Final = 24
# After this many runs of rules, a range that still grows is widened all the way.
_BUDGET: Final = 30_000
_BUDGET_PER_RULE: Final = 4


class TypeCell:
    """The type at one place in the program. It is constant if `readers` is None."""

    __slots__ = (
        "escapes",
        "growths_left",
        "possible_kinds",
        "readers",
        "shape",
        "type",
    )

    def __init__(
        self,
        value: Type,
        readers: list[int] | None = None,
        growths_left: int = _GROWTHS,
    ) -> None:
        self.type = value
        # The numbers of the rules that run again when it grows.
        self.readers = readers
        self.growths_left = growths_left
        # The kinds that it can ever come to hold.
        self.possible_kinds = value.kinds if readers is None else ANY_KIND
        # Without a shape, its tables are ones that unseen code may hold.
        self.shape: Shape | None = None
        self.escapes = False

    def solved(self) -> Type:
        """Its final type, which names the shape of tables that have not escaped."""
        value, shape = self.type, self.shape
        if shape is None or value.kinds & ~NIL != TABLE or shape.has_escaped:
            return value
        return shape.type_of(value.kinds)


ANY_CELL: Final = TypeCell(ANY)
NEVER_CELL: Final = TypeCell(NEVER)
NIL_CELL: Final = TypeCell(Type(NIL))
BOOLEAN_CELL: Final = TypeCell(Type(BOOLEAN))
INTEGER_CELL: Final = TypeCell(Type(INTEGER))
STRING_CELL: Final = TypeCell(Type(STRING))
FUNCTION_CELL: Final = TypeCell(Type(FUNCTION))


def constant_cell(value: Type) -> TypeCell:
    return ANY_CELL if value == ANY else TypeCell(value)


def empty_cell() -> TypeCell:
    return TypeCell(NEVER, [])


def cyclic_cell() -> TypeCell:
    """A cell that may feed itself: a loop's head, a parameter, a field.

    Every cycle passes through one, so its range is widened early.
    """
    return TypeCell(NEVER, [], _CYCLIC_GROWTHS)


def escape(cell: TypeCell) -> None:
    """Hands the cell's tables, present and future, to code that we can't see."""
    if cell.readers is not None:
        cell.escapes = True
    if cell.shape is not None:
        cell.shape.escape()


class ConstraintGraph:
    def __init__(self) -> None:
        self._rules: list[Callable[[], None]] = []
        # Rules run in source order, so a loop settles before the code after it runs.
        self._waiting: list[int] = []
        self._is_waiting: list[bool] = []
        self._is_solving = False
        self._budget = 0
        # Steps that would otherwise recurse as deep as tables nest.
        self.deferred: list[Callable[[], None]] = []

    def watch(self, rule: Callable[[], None], *inputs: TypeCell) -> None:
        """Runs the rule once, and again whenever an input grows."""
        number = len(self._rules)
        self._rules.append(rule)
        self._is_waiting.append(True)
        self._waiting.append(number)
        for cell in inputs:
            if cell.readers is not None:
                cell.readers.append(number)

    def add(self, cell: TypeCell, value: Type, shape: Shape | None = None) -> None:
        old = cell.type
        if shape is cell.shape and (value is old or old is ANY):
            return
        if value.kinds & TABLE:
            _add_tables(cell, shape)
        new = join(old, value)
        if new is old:
            return
        if self._is_solving:
            if old.kinds & INTEGER and (new.low < old.low or new.high > old.high):
                cell.growths_left -= 1
                if cell.growths_left < 0 or self._budget < 0:
                    new = Type(new.kinds, *ranges.widen(old, new, self._budget < 0))
            is_waiting = self._is_waiting
            for number in cell.readers or ():
                if not is_waiting[number]:
                    is_waiting[number] = True
                    heappush(self._waiting, number)
        cell.type = new

    def flow(self, source: TypeCell, target: TypeCell) -> None:
        if target.readers is None:
            escape(source)
        elif source.readers is None:
            self.add(target, source.type, source.shape)
        elif source is not target:
            self.watch(partial(self._pass_on, source, target), source)

    def _pass_on(self, source: TypeCell, target: TypeCell) -> None:
        self.add(target, source.type, source.shape)

    def union(self, cells: Sequence[TypeCell]) -> TypeCell:
        if ANY_CELL in cells:
            for cell in cells:
                escape(cell)
            return ANY_CELL
        result = empty_cell()
        result.possible_kinds = 0
        is_constant = True
        for cell in cells:
            self.flow(cell, result)
            result.possible_kinds |= cell.possible_kinds
            is_constant = is_constant and cell.readers is None
        if not is_constant:
            return result
        result.readers = None
        return ANY_CELL if result.type == ANY and result.shape is None else result

    def derive(self, rule: Callable[..., Type], *inputs: TypeCell) -> TypeCell:
        """The result of a rule on the inputs' types. Its tables have no shape."""
        for cell in inputs:
            if cell.readers is not None:
                break
        else:
            return constant_cell(rule(*[cell.type for cell in inputs]))
        result = empty_cell()
        self.watch(
            lambda: self.add(result, rule(*[cell.type for cell in inputs])), *inputs
        )
        return result

    def narrow(
        self, rule: Callable[[Type, Type], Type], source: TypeCell, other: TypeCell
    ) -> TypeCell:
        """Those of the source's values that a rule keeps, given the other's."""
        if source.readers is None and other.readers is None:
            return _subset(source, rule(source.type, other.type))
        result = empty_cell()
        result.possible_kinds = source.possible_kinds
        self.watch(
            lambda: self.add(result, rule(source.type, other.type), source.shape),
            source,
            other,
        )
        return result

    def only(self, source: TypeCell, kinds: int) -> TypeCell:
        if not source.possible_kinds & ~kinds:
            return source
        if source.readers is None:
            return _subset(source, restrict(source.type, kinds))
        result = empty_cell()
        result.possible_kinds = source.possible_kinds & kinds
        self.watch(
            lambda: self.add(result, restrict(source.type, kinds), source.shape), source
        )
        return result

    def solve(self) -> None:
        self._is_solving = True
        self._budget = _BUDGET + _BUDGET_PER_RULE * len(self._rules)
        rules, waiting, deferred = self._rules, self._waiting, self.deferred
        while True:
            while deferred:
                deferred.pop()()
            if not waiting:
                # Rules refer to the graph, which would leave it all to the collector.
                rules.clear()
                return
            number = heappop(waiting)
            self._budget -= 1
            self._is_waiting[number] = False
            rules[number]()


def _subset(source: TypeCell, value: Type) -> TypeCell:
    if value is source.type:
        return source
    result = TypeCell(value)
    if value.kinds & TABLE:
        result.shape = source.shape
    return result


def _add_tables(cell: TypeCell, shape: Shape | None) -> None:
    """Tables that meet in a cell share one shape, or all escape if one has."""
    held = cell.shape
    if not cell.type.kinds & TABLE:
        cell.shape = shape
        if cell.escapes and shape is not None:
            shape.escape()
    elif held is None:
        if shape is not None:
            shape.escape()
    elif shape is None:
        held.escape()
    elif shape is not held:
        held.merge(shape)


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
    # How many items the constructors list, and nil too if a table is irregular: it may
    # have a gap, or become shorter.
    FIRST_LENGTH = auto()

    # An `Enum` hashes its name in Python code.
    __hash__ = object.__hash__


class Shape:
    """The field types of one constructor's tables, and of all that are merged with it.

    Shapes form a union-find forest, and only a root's slots are current.
    """

    __slots__ = (
        "_fewest",
        "_graph",
        "_has_escaped",
        "_parent",
        "_present",
        "_slots",
        "_types",
    )

    def __init__(self, graph: ConstraintGraph, present: set[str], items: int) -> None:
        self._graph = graph
        # The fields that every one of the constructors sets.
        self._present = present
        # The fewest items that any of them lists.
        self._fewest = items
        self._types: dict[int, TableType] = {}
        self._slots: dict[str | Part, TypeCell] = {}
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

    def type_of(self, kinds: int) -> TableType:
        types = self._root()._types
        if not types:
            identity = object()
            for each in (TABLE, TABLE | NIL):
                types[each] = TableType(each)
                types[each].shape = identity
        return types[kinds]

    def slot(self, key: str | Part) -> TypeCell:
        root = self if self._parent is None else self._root()
        if root._has_escaped:
            return ANY_CELL
        return root._slots.get(key) or root._create(key)

    def _create(self, key: str | Part) -> TypeCell:
        graph, slots = self._graph, self._slots
        cell = slots[key] = cyclic_cell()
        if key is Part.LENGTH:
            keys = self.slot(Part.KEYS)
            graph.watch(lambda: graph.add(cell, _border(keys.type)), keys)
        elif key is Part.FIRST_LENGTH:
            graph.add(cell, Type(INTEGER, self._fewest, self._fewest))
            return cell
        elif key is Part.ANY_FIELD:
            graph.flow(self.slot(Part.EVERY_FIELD), cell)
            for field in self._fields():
                graph.flow(field, cell)
        elif key is Part.EVERY_FIELD:
            for field in self._fields():
                graph.flow(cell, field)
        elif isinstance(key, str):
            if Part.EVERY_FIELD in slots:
                graph.flow(slots[Part.EVERY_FIELD], cell)
            if Part.ANY_FIELD in slots:
                graph.flow(cell, slots[Part.ANY_FIELD])
        if key not in self._present and key not in (Part.LENGTH, Part.EVERY_FIELD):
            graph.flow(NIL_CELL, cell)
        return cell

    def _fields(self) -> list[TypeCell]:
        return [cell for key, cell in self._slots.items() if isinstance(key, str)]

    def escape(self) -> None:
        root = self._root()
        if not root._has_escaped:
            root._has_escaped = True
            if root._slots:
                self._graph.deferred.append(root._forget)

    def _forget(self) -> None:
        for cell in self._slots.values():
            self._graph.add(cell, ANY)

    def merge(self, other: Shape) -> None:
        self._graph.deferred.append(lambda: self._root()._merge(other._root()))

    def _merge(self, other: Shape) -> None:
        if self is other:
            return
        if self._has_escaped or other._has_escaped:
            self.escape()
            other.escape()
            return
        if len(self._slots) < len(other._slots):
            self, other = other, self
        graph = self._graph
        for name in sorted(self._present - other._present):
            graph.flow(NIL_CELL, self.slot(name))
        self._present &= other._present
        if other._fewest < self._fewest:
            self._fewest = fewest = other._fewest
            graph.add(self.slot(Part.FIRST_LENGTH), Type(INTEGER, fewest, fewest))
        pairs = [(cell, self.slot(key)) for key, cell in other._slots.items()]
        other._parent = self
        for theirs, ours in pairs:
            graph.watch(_equate(graph, theirs, ours), theirs, ours)


def _equate(
    graph: ConstraintGraph, first: TypeCell, second: TypeCell
) -> Callable[[], None]:
    def rule() -> None:
        graph.add(first, second.type, second.shape)
        graph.add(second, first.type, first.shape)

    return rule


def _border(keys: Type) -> Type:
    """A length is zero or a key, and a sparse table's may be any of its keys."""
    return Type(INTEGER, 0, max(keys.high, 0) if keys.kinds & INTEGER else 0)
