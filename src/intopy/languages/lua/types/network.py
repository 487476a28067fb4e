"""Cells that hold types, and the rules that make them grow until all agree.

A rule runs again only when one of its inputs grows, and widening lets each cell grow a
bounded number of times. So the work is linear in the rules, however loops nest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from heapq import heappop, heappush
from typing import TYPE_CHECKING, Final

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
    Type,
)
from intopy.languages.lua.types.operations import join, restrict

if TYPE_CHECKING:
    from intopy.languages.lua.types.shapes import Shape

# How often a range may grow before it is widened. Every cycle passes through a hub.
_HUB_PATIENCE: Final = 4
_PATIENCE: Final = 24
# After this many runs of rules, a range that still grows is given up at once.
_ALLOWANCE: Final = 30_000
_ALLOWANCE_PER_RULE: Final = 4


class Cell:
    """The values at one place in the program. It is fixed if it has no `readers`."""

    __slots__ = ("ceiling", "escapes", "patience", "readers", "shape", "type")

    def __init__(
        self, value: Type, readers: list[int] | None = None, patience: int = _PATIENCE
    ) -> None:
        self.type = value
        self.readers = readers
        self.patience = patience
        # The kinds that it can ever come to hold.
        self.ceiling = value.kinds if readers is None else ANY_KIND
        # What its tables are like; with none, they are tables that anyone may hold.
        self.shape: Shape | None = None
        self.escapes = False


ANY_CELL: Final = Cell(ANY)
NEVER_CELL: Final = Cell(NEVER)
NIL_CELL: Final = Cell(Type(NIL))
BOOLEAN_CELL: Final = Cell(Type(BOOLEAN))
INTEGER_CELL: Final = Cell(Type(INTEGER))
STRING_CELL: Final = Cell(Type(STRING))
FUNCTION_CELL: Final = Cell(Type(FUNCTION))


def fixed(value: Type) -> Cell:
    return ANY_CELL if value == ANY else Cell(value)


def growing() -> Cell:
    return Cell(NEVER, [])


def hub() -> Cell:
    """A cell that may feed itself: a loop's head, a parameter, a field."""
    return Cell(NEVER, [], _HUB_PATIENCE)


def escape(cell: Cell) -> None:
    """Hands the cell's tables, present and future, to code that we can't see."""
    if cell.readers is not None:
        cell.escapes = True
    if cell.shape is not None:
        cell.shape.escape()


class Network:
    def __init__(self) -> None:
        self._rules: list[Callable[[], None]] = []
        # Rules run in source order, so a loop settles before the code after it runs.
        self._waiting: list[int] = []
        self._is_waiting: list[bool] = []
        self._is_solving = False
        self._allowance = 0
        # Steps that would otherwise recurse as deep as tables nest.
        self.deferred: list[Callable[[], None]] = []

    def watch(self, rule: Callable[[], None], *inputs: Cell) -> None:
        """Runs the rule once, and again whenever an input grows."""
        number = len(self._rules)
        self._rules.append(rule)
        self._is_waiting.append(True)
        self._waiting.append(number)
        for cell in inputs:
            if cell.readers is not None:
                cell.readers.append(number)

    def add(self, cell: Cell, value: Type, shape: Shape | None = None) -> None:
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
                cell.patience -= 1
                if cell.patience < 0 or self._allowance < 0:
                    new = Type(new.kinds, *ranges.widen(old, new, self._allowance < 0))
            is_waiting = self._is_waiting
            for number in cell.readers or ():
                if not is_waiting[number]:
                    is_waiting[number] = True
                    heappush(self._waiting, number)
        cell.type = new

    def flow(self, source: Cell, target: Cell) -> None:
        if target.readers is None:
            escape(source)
        elif source.readers is None:
            self.add(target, source.type, source.shape)
        elif source is not target:
            self.watch(partial(self._pass_on, source, target), source)

    def _pass_on(self, source: Cell, target: Cell) -> None:
        self.add(target, source.type, source.shape)

    def union(self, cells: Sequence[Cell]) -> Cell:
        if ANY_CELL in cells:
            for cell in cells:
                escape(cell)
            return ANY_CELL
        result = growing()
        result.ceiling = 0
        is_fixed = True
        for cell in cells:
            self.flow(cell, result)
            result.ceiling |= cell.ceiling
            is_fixed = is_fixed and cell.readers is None
        if not is_fixed:
            return result
        result.readers = None
        return ANY_CELL if result.type == ANY and result.shape is None else result

    def derive(self, rule: Callable[..., Type], *inputs: Cell) -> Cell:
        """The result of a rule on the inputs' types. Its tables have no shape."""
        for cell in inputs:
            if cell.readers is not None:
                break
        else:
            return fixed(rule(*[cell.type for cell in inputs]))
        result = growing()
        self.watch(
            lambda: self.add(result, rule(*[cell.type for cell in inputs])), *inputs
        )
        return result

    def narrow(
        self, rule: Callable[[Type, Type], Type], source: Cell, other: Cell
    ) -> Cell:
        """Those of the source's values that a rule keeps, given the other's."""
        if source.readers is None and other.readers is None:
            return _part_of(source, rule(source.type, other.type))
        result = growing()
        result.ceiling = source.ceiling
        self.watch(
            lambda: self.add(result, rule(source.type, other.type), source.shape),
            source,
            other,
        )
        return result

    def only(self, source: Cell, kinds: int) -> Cell:
        if not source.ceiling & ~kinds:
            return source
        if source.readers is None:
            return _part_of(source, restrict(source.type, kinds))
        result = growing()
        result.ceiling = source.ceiling & kinds
        self.watch(
            lambda: self.add(result, restrict(source.type, kinds), source.shape), source
        )
        return result

    def solve(self) -> None:
        self._is_solving = True
        self._allowance = _ALLOWANCE + _ALLOWANCE_PER_RULE * len(self._rules)
        rules, waiting, deferred = self._rules, self._waiting, self.deferred
        while True:
            while deferred:
                deferred.pop()()
            if not waiting:
                # Rules refer to the network, which would leave it all to the collector.
                rules.clear()
                return
            number = heappop(waiting)
            self._allowance -= 1
            self._is_waiting[number] = False
            rules[number]()


def _part_of(source: Cell, value: Type) -> Cell:
    if value is source.type:
        return source
    result = Cell(value)
    if value.kinds & TABLE:
        result.shape = source.shape
    return result


def _add_tables(cell: Cell, shape: Shape | None) -> None:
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
