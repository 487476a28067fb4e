"""The type of a value in a port, and of a list of values.

A type is a union: any of Lua's scalars, at most one `Shape` of table, at most one
`Signature` of function, instances and classes. Any other union is `DYNAMIC`, which
Python holds as exact code does, as a `Value`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, NamedTuple

from intopy.languages.lua.inferred.journal import CHANGED, READ
from intopy.languages.lua.types import lattice
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    BOOLEAN,
    FALSY,
    FLOAT,
    FUNCTION,
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
)

if TYPE_CHECKING:
    from intopy.languages.lua.inferred.structures import Arguments, Shape, Signature
    from intopy.languages.lua.ir.linked import Class
    from intopy.languages.lua.ir.nodes import Expression

# Kinds beyond Lua's own. `TABLE` is a table with a shape.
INSTANCE: Final = 1 << 10
CLASS: Final = 1 << 11
_DYNAMIC: Final = 1 << 12
SCALAR: Final = NIL | BOOLEAN | NUMBER | STRING
# All that Lua calls a table.
ANY_TABLE: Final = TABLE | INSTANCE | CLASS
# By what `type` gives.
KINDS_NAMED: Final = {
    "nil": NIL,
    "boolean": BOOLEAN,
    "number": NUMBER,
    "string": STRING,
    "table": ANY_TABLE,
    "function": FUNCTION,
}


class Type(NamedTuple):
    kinds: int
    # Bounds on an integer. One that grows instead of wrapping may pass the widest.
    low: int = MIN_INTEGER
    high: int = MAX_INTEGER
    # These two may since have been merged into others: use `shape` and `signature`.
    table: Shape | None = None
    function: Signature | None = None
    # An instance of one of these or of a subclass. No two have a common base.
    instances: frozenset[Class] = frozenset()
    # Just one of these classes.
    classes: frozenset[Class] = frozenset()
    # Reads that gave the value, and that raise where Lua would give nil. Each becomes
    # optional if the value turns out to be tested.
    misses: frozenset[Expression] = frozenset()
    # For an instance of a generic class. It too may since have been merged.
    arguments: Arguments | None = None

    @property
    def shape(self) -> Shape | None:
        return self.table and self.table.find()

    @property
    def signature(self) -> Signature | None:
        return self.function and self.function.find()

    @property
    def is_dynamic(self) -> bool:
        return self.kinds >= _DYNAMIC

    @property
    def is_never(self) -> bool:
        """No run gets a value here. Python's code for it is dynamic."""
        return not self.kinds

    def is_only(self, kinds: int) -> bool:
        return self.kinds != 0 and not self.kinds & ~kinds

    def may_be(self, kinds: int) -> bool:
        return bool(self.kinds & kinds)

    def only(self, kinds: int) -> Type:
        """The values of these kinds. Those of a dynamic type must all be scalars."""
        kept = self.kinds & kinds
        if self.is_dynamic:
            return self if kept & ~SCALAR else Type(kept)
        if kept == self.kinds:
            return self
        return Type(
            kept,
            self.low,
            self.high,
            self.table if kept & TABLE else None,
            self.function if kept & FUNCTION else None,
            self.instances if kept & INSTANCE else frozenset(),
            self.classes if kept & CLASS else frozenset(),
            self.misses,
            self.arguments if kept & INSTANCE else None,
        )

    def truthy(self) -> Type:
        return self.only(~FALSY)

    def present(self) -> Type:
        return self.only(~NIL)

    def optional(self) -> Type:
        return self._replace(kinds=self.kinds | NIL)

    def between(self, low: int, high: int) -> Type:
        if self.is_dynamic or not self.kinds & INTEGER:
            return self
        low, high = max(low, self.low), min(high, self.high)
        return self._replace(low=low, high=high) if low <= high else self

    def unbounded(self) -> Type:
        return self._replace(low=MIN_INTEGER, high=MAX_INTEGER)

    def scalar(self) -> lattice.Type:
        """As the table of primitives takes it."""
        return lattice.Type(self.kinds & ANY_KIND, self.low, self.high)


NEVER: Final = Type(0)
DYNAMIC: Final = Type(_DYNAMIC | ANY_KIND)
A_NIL: Final = Type(NIL)
A_BOOLEAN: Final = Type(BOOLEAN)
AN_INTEGER: Final = Type(INTEGER)
A_FLOAT: Final = Type(FLOAT)
A_NUMBER: Final = Type(NUMBER)
A_STRING: Final = Type(STRING)
A_LENGTH: Final = Type(*lattice.LENGTH)
A_POSITION: Final = A_LENGTH._replace(low=1)


def from_lattice(proven: lattice.Type) -> Type:
    return DYNAMIC if proven.kinds & ~SCALAR else Type(*proven)


def instance_of(cls: Class) -> Type:
    return Type(INSTANCE, instances=frozenset({cls}))


class Values(NamedTuple):
    """A list of values: `items`, at least `fewest` of them, then any number of `rest`.

    An item that may be missing includes nil.
    """

    items: tuple[Type, ...]
    fewest: int
    rest: Type | None = None

    def at(self, position: int) -> Type:
        if position < len(self.items):
            return self.items[position]
        if self.rest is not None:
            return self.rest if self.rest.is_never else self.rest.optional()
        return A_NIL

    @property
    def length(self) -> int | None:
        """How many there are, if that is always the same."""
        is_fixed = self.rest is None and self.fewest == len(self.items)
        return self.fewest if is_fixed else None

    @property
    def is_never(self) -> bool:
        """They are the results of a call that doesn't return."""
        return self is NO_RETURN


def values_of(*items: Type) -> Values:
    return Values(items, len(items))


NO_RETURN: Final = Values((), 0, NEVER)
DYNAMIC_VALUES: Final = Values((), 0, DYNAMIC)


class Slot:
    """Where values are kept: a variable, field, parameter, result or item."""

    __slots__ = ("_type", "growths")

    def __init__(self, value: Type = NEVER) -> None:
        self._type = value
        # How often its range has grown. After a few times it jumps to a wider one.
        self.growths = 0

    @property
    def type(self) -> Type:
        READ.add(self)
        return self._type

    @type.setter
    def type(self, value: Type) -> None:
        CHANGED.add(self)
        self._type = value
