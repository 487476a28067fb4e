"""Types: sets of Lua values, ordered by inclusion."""

from __future__ import annotations

from typing import Final, NamedTuple

from intopy.analysis.ranges import LONGEST

# Kinds are bits of a plain int, since `enum.Flag` operators are slow.
NIL: Final = 1
FALSE: Final = 2
TRUE: Final = 4
INTEGER: Final = 8
FLOAT: Final = 16
STRING: Final = 32
TABLE: Final = 64
FUNCTION: Final = 128
THREAD: Final = 256
USERDATA: Final = 512
BOOLEAN: Final = FALSE | TRUE
NUMBER: Final = INTEGER | FLOAT
FALSY: Final = NIL | FALSE
ANY_KIND: Final = 1023

MIN_INTEGER: Final = -(2**63)
MAX_INTEGER: Final = 2**63 - 1


class Type(NamedTuple):
    kinds: int
    # Bounds on the value when it is an integer.
    low: int = MIN_INTEGER
    high: int = MAX_INTEGER

    def is_only(self, kinds: int) -> bool:
        """Whether every value is of these kinds; false of `NEVER`, which has none."""
        return self.kinds != 0 and not self.kinds & ~kinds

    def may_be(self, kinds: int) -> bool:
        return bool(self.kinds & kinds)


class TableType(Type):
    """A table that no unseen code can reach, or maybe nil.

    It equals the plain type, and an operation on types may forget its shape.
    """

    # One object for all the tables that share a `Shape`.
    shape: object = None


ANY: Final = Type(ANY_KIND)
NEVER: Final = Type(0)
ANY_INTEGER: Final = Type(INTEGER)
LENGTH: Final = Type(INTEGER, 0, LONGEST)


class Results(NamedTuple):
    """A list of values: at least `fewest`, and at most `most` if that is known."""

    fewest: int
    most: int | None
    # The type at each position, with nil where the list may be shorter; then `rest`.
    leading: tuple[Type, ...]
    rest: Type

    def at(self, position: int) -> Type:
        return self.leading[position] if position < len(self.leading) else self.rest

    @property
    def exact_count(self) -> int | None:
        return self.fewest if self.fewest == self.most else None


ANY_RESULTS: Final = Results(0, None, (), ANY)
