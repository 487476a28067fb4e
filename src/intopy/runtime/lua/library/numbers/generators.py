"""The random number generators of LuaJIT, and of C's library, which Lua once used."""

from __future__ import annotations

import math
import struct
from typing import Final

from intopy.runtime.lua.core.values import Userdata

_MASK: Final = 2**64 - 1
# Of each of Tausworthe's components: its degree, and its two shifts.
_COMPONENTS: Final = ((63, 31, 18), (58, 19, 28), (55, 24, 7), (47, 21, 8))


class LaggedFibonacci(Userdata):
    """The GNU C library's `rand`, so that a seed gives what it does on Linux."""

    __slots__ = ("draws_", "words_")

    def __init__(self, seed: int = 1) -> None:
        super().__init__()
        words = [(seed + 2**31) % 2**32 - 2**31 or 1]
        while len(words) < 31:
            words.append(16807 * words[-1] % (2**31 - 1))
        # The last 31 words, oldest first.
        self.words_ = words[3:] + words[:3]
        # The numbers below 2^31 that are ready, with the next one last.
        self.draws_: list[int] = []
        for _ in range(10):
            self.refill_().clear()

    def refill_(self) -> list[int]:
        words = self.words_
        for position in range(31):
            words[position] = (words[position] + words[position - 3]) & 0xFFFF_FFFF
        self.draws_ = [word >> 1 for word in reversed(words)]
        return self.draws_


class Tausworthe(Userdata):
    """L'Ecuyer's combined generator with a period of 2^223, seeded as by LuaJIT."""

    __slots__ = ("words_",)

    def __init__(self, seed: float = 0.0) -> None:
        super().__init__()
        self.words_: list[int] = []
        for degree, _, _ in _COMPONENTS:
            seed = seed * math.pi + math.e
            word, least = int.from_bytes(struct.pack(">d", seed)), 1 << 64 - degree
            self.words_.append(word + least if word < least else word)
        for _ in range(10):
            self.fraction_()

    def fraction_(self) -> float:
        words, bits = self.words_, 0
        for position, (degree, first, second) in enumerate(_COMPONENTS):
            word = words[position]
            fed_back = ((word << first ^ word) & _MASK) >> degree - second
            kept = word >> 64 - degree << 64 - degree + second
            words[position] = word = fed_back ^ kept & _MASK
            bits ^= word
        return (bits & 2**52 - 1) * 2.0**-52
