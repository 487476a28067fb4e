"""The numbers of xoshiro256**, by Blackman and Vigna, made many at a time.

One wide integer holds a word of each of several lanes, which are the same generator at
different places in its sequence. Each of Python's operations then serves them all.
"""

from __future__ import annotations

from itertools import chain
from typing import Final, TypeAlias

from intopy.runtime.lua.core.values import Userdata

_Words: TypeAlias = tuple[int, ...]

_MASK: Final = 2**64 - 1
_LANES: Final = 32
_LANE_BYTES: Final = 16
_STEPS_OF_A_LANE: Final = 256
# A step is linear, so the state `_LANES * _STEPS_OF_A_LANE` steps on is the exclusive
# or of some of the next 256: those whose bit is set here.
_JUMP: Final = 0xDA66E09E52B341D132104B94FE2534D3B1DF898A4A6F1548669DA12373880674
_DISCARDED_DRAWS: Final = 16
# Until it has passed the start of every lane, it makes only this many at a time.
_FEW: Final = 16


class Xoshiro(Userdata):
    __slots__ = ("draws_", "words_", "steps_", "starts_")

    def __init__(self, first_seed: int, second_seed: int) -> None:
        super().__init__()
        seeded = (first_seed & _MASK, 0xFF, second_seed & _MASK, 0)
        self.words_ = _advance(seeded, _MASK, _DISCARDED_DRAWS)[1]
        # Those that are ready, with the next one last.
        self.draws_: list[int] = []
        self.steps_ = 0
        self.starts_: list[_Words] = []

    def refill_(self) -> list[int]:
        """Changes nothing if the stack overflows."""
        if self.steps_ < _LANES * _STEPS_OF_A_LANE:
            draws, words = _advance(self.words_, _MASK, _FEW)
            if not self.steps_ % _STEPS_OF_A_LANE:
                self.starts_.append(self.words_)
            self.steps_ += _FEW
        else:
            words = self.words_
            if self.starts_:
                words = _run_lanes(
                    tuple(map(_side_by_side, zip(*self.starts_, strict=True)))
                )[1]
            draws, words = _run_lanes(words)
            self.starts_ = []
        self.words_, self.draws_ = words, draws[::-1]
        return self.draws_


def _side_by_side(words: _Words) -> int:
    return sum(word << lane * _LANE_BYTES * 8 for lane, word in enumerate(words))


def _run_lanes(words: _Words) -> tuple[list[int], _Words]:
    """The draws of every lane in order, and the lanes that follow them."""
    from struct import Struct

    mask = _side_by_side((_MASK,) * _LANES)
    wide_draws, words = _advance(words, mask, _STEPS_OF_A_LANE, _JUMP)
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
