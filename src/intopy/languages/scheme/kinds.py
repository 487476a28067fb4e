"""Types, as sets of bits. A negative number is "anything but" a few kinds."""

from typing import Final, TypeAlias

Kinds: TypeAlias = int

POSITIVE: Final = 1 << 0
NEGATIVE: Final = 1 << 1
FLOAT: Final = 1 << 2
RATIO: Final = 1 << 3
COMPLEX: Final = 1 << 4
TRUE: Final = 1 << 5
FALSE: Final = 1 << 6
PAIR: Final = 1 << 7
NULL: Final = 1 << 8
SYMBOL: Final = 1 << 9
CHAR: Final = 1 << 10
STRING: Final = 1 << 11
VECTOR: Final = 1 << 12
BYTEVECTOR: Final = 1 << 13
PROCEDURE: Final = 1 << 14
BOX: Final = 1 << 15
VOID: Final = 1 << 16
ZERO: Final = 1 << 17
# Each record type at the top level has a bit of its own, from this one up.
FIRST_RECORD: Final = 1 << 18

NOTHING: Final = 0
ANY: Final = -1
NATURAL: Final = ZERO | POSITIVE
INT: Final = NATURAL | NEGATIVE
REAL: Final = INT | FLOAT | RATIO
NUMBER: Final = REAL | COMPLEX
BOOL: Final = TRUE | FALSE

# How Python's annotations name them, wider sets first.
NAMES: Final = {
    "Number": NUMBER,
    "Real": REAL,
    "int": INT,
    "float": FLOAT,
    "Pair": PAIR,
    "Nil": NULL,
    "Symbol": SYMBOL,
    "str": CHAR,
    "String": STRING,
    "Vector": VECTOR,
    "bytearray": BYTEVECTOR,
    "Procedure": PROCEDURE,
    "Box": BOX,
    "bool": BOOL,
    "None": VOID,
}
_WIDENINGS: Final = (
    (TRUE, BOOL),
    (NATURAL, NATURAL),
    (NEGATIVE, INT),
    (RATIO, REAL),
    (COMPLEX, NUMBER),
)
_WIDEST_UNION: Final = 3


def within(kinds: Kinds, bound: Kinds) -> bool:
    return kinds != NOTHING and not kinds & ~bound


def splits(kinds: Kinds, mask: Kinds) -> bool:
    """Whether a test for the mask could go either way."""
    return bool(kinds & mask and kinds & ~mask)


def widened(kinds: Kinds) -> Kinds:
    """The nearest set that a short annotation can name."""
    if kinds < 0:
        return ANY
    for part, whole in _WIDENINGS:
        if kinds & part:
            kinds |= whole
    members = (kinds & ~(NUMBER | TRUE)).bit_count() + bool(kinds & NUMBER)
    return ANY if members > _WIDEST_UNION else kinds
