"""Integers of 64 bits, which wrap."""

from typing import Final

MIN_INTEGER: Final = -(2**63)
MAX_INTEGER: Final = 2**63 - 1


def wrap(integer: int) -> int:
    """Brings an integer into 64 bits, as overflow does."""
    # CPython compares quickest below 2**30.
    if integer < 0x3FFF_FFFF and integer > -0x3FFF_FFFF or integer.bit_length() < 64:
        return integer
    return (integer - MIN_INTEGER & 0xFFFF_FFFF_FFFF_FFFF) + MIN_INTEGER


def signed_word(integer: int) -> int:
    """Brings an integer into 32 bits."""
    return (integer + 0x8000_0000 & 0xFFFF_FFFF) - 0x8000_0000


def int_remainder(left: int, right: int) -> int:
    """C's `%`, which has the sign of the dividend."""
    return left % abs(right) if left >= 0 else -(-left % abs(right))
