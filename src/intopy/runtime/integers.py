"""Integers of 64 bits, which wrap."""

from typing import Final

MIN_INTEGER: Final = -(2**63)
MAX_INTEGER: Final = 2**63 - 1


def wrap(integer: int) -> int:
    """Brings an integer into 64 bits, as overflow does."""
    if -0x8000_0000_0000_0000 <= integer <= 0x7FFF_FFFF_FFFF_FFFF:
        return integer
    return (integer - MIN_INTEGER & 0xFFFF_FFFF_FFFF_FFFF) + MIN_INTEGER
