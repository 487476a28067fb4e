"""Lua's random number generator, xoshiro256** by Blackman and Vigna, in batches.

Python's cost for 64-bit arithmetic is per operation and not per bit. So, as with SIMD,
one wide integer holds a state word for each of several lanes, which are the same
generator at different places in its sequence, and one operation steps them all.
A program that draws many numbers runs up to twice as fast for it.
"""

from __future__ import annotations

from itertools import chain
from typing import Final, TypeAlias

from intopy.runtime.lua.core.values import Userdata

_Words: TypeAlias = tuple[int, ...]

_MASK: Final = 2**64 - 1
_LANES: Final = 32
_LANE_BYTES: Final = 16
_STEPS_PER_LANE: Final = 256
# A step is linear, so the state `_LANES * _STEPS_PER_LANE` steps on is the exclusive
# or of some of the next 256: those whose bit is set here.
_JUMP: Final = 0xDA66E09E52B341D132104B94FE2534D3B1DF898A4A6F1548669DA12373880674
# Lua throws away this many numbers after seeding.
_DISCARDED_DRAWS: Final = 16
# A new generator has one lane and makes small batches, until it has passed the start of
# every lane. That keeps seeding cheap.
_SMALL_BATCH: Final = 16


class Xoshiro(Userdata):
    __slots__ = ("draws_", "words_", "steps_", "starts_")

    def __init__(self, first_seed: int, second_seed: int) -> None:
        super().__init__()
        seeded = (first_seed & _MASK, 0xFF, second_seed & _MASK, 0)
        self.words_ = _advance(seeded, _MASK, _DISCARDED_DRAWS)[1]
        # The numbers that are ready, with the next one last.
        self.draws_: list[int] = []
        self.steps_ = 0
        # The first state of each lane, collected during the small batches.
        self.starts_: list[_Words] = []

    def refill_(self) -> list[int]:
        """Makes the next batch. Changes nothing if the stack overflows."""
        if self.steps_ < _LANES * _STEPS_PER_LANE:
            draws, words = _advance(self.words_, _MASK, _SMALL_BATCH)
            if not self.steps_ % _STEPS_PER_LANE:
                self.starts_.append(self.words_)
            self.steps_ += _SMALL_BATCH
        else:
            words = self.words_
            if self.starts_:
                words = _run_lanes(
                    tuple(map(_pack_lanes, zip(*self.starts_, strict=True)))
                )[1]
            draws, words = _run_lanes(words)
            self.starts_ = []
        self.words_, self.draws_ = words, draws[::-1]
        return self.draws_


def _pack_lanes(words: _Words) -> int:
    return sum(word << lane * _LANE_BYTES * 8 for lane, word in enumerate(words))


def _run_lanes(words: _Words) -> tuple[list[int], _Words]:
    """The draws of every lane in order, and the states for the next batch."""
    from struct import Struct

    mask = _pack_lanes((_MASK,) * _LANES)
    wide_draws, words = _advance(words, mask, _STEPS_PER_LANE, _JUMP)
    layout = Struct("<" + "Q8x" * _LANES)
    rows = [layout.unpack(wide.to_bytes(layout.size, "little")) for wide in wide_draws]
    return [*chain.from_iterable(zip(*rows, strict=True))], words


def _advance(
    words: _Words, mask: int, steps: int, jump: int = 0
) -> tuple[list[int], _Words]:
    """The draws of so many steps, and the state after them or else after the jump."""
    first, second, third, fourth = words
    draws = []
    words = 0, 0, 0, 0
    for step in range(steps):
        if jump and jump >> step & 1:
            words = (
                words[0] ^ first,
                words[1] ^ second,
                words[2] ^ third,
                words[3] ^ fourth,
            )
        scrambled = second * 5 & mask
        draws.append(((scrambled << 7 | scrambled >> 57) & mask) * 9 & mask)
        third ^= first
        fourth ^= second
        first ^= fourth
        second, third = second ^ third, third ^ second << 17 & mask
        fourth = (fourth << 45 | fourth >> 19) & mask
    return draws, words if jump else (first, second, third, fourth)
