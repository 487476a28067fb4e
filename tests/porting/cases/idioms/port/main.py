"""Lua's habits, of which ruff would complain if they were kept as they are."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, isnan
from sys import argv

from intopy.ported import (
    integer_or,
    last_position,
    printable,
    shift_left,
    shift_right,
    show,
)


@dataclass(slots=True, eq=False)
class State:
    a: int
    b: list[int]


n = integer_or(argv[2] if len(argv) > 2 else None, 3)


class Stack:
    items: list[int]
    limit = 10

    def __init__(self) -> None:
        self.items = []

    def push(self, item: int) -> None:
        if len(self.items) >= self.limit:
            return
        self.items.append(item)

    def fresh(self_) -> Stack:
        if self_.items:
            self_ = Stack()
        return self_

    def range(self) -> tuple[int | None, int]:
        low: int | None = 0
        high = 0
        for i in range(1, len(self.items) + 1):
            assert low is not None
            if self.items[i - 1] < low:
                low = self.items[i - 1] if i <= len(self.items) else None
            high = max(high, self.items[i - 1])
        return low, high


Stack.items = []


def tally(word: str) -> str:
    counts: dict[str, int] = {"x": 1, "y": 2}
    total = 0
    counts[word] = n
    for value in counts.values():
        total += value
    keys: list[str] = sorted(counts)
    found = counts.get(word + "s", 0)
    return f"{keys[0]}-{word}{total + found}"


def is_digit(x: int) -> bool:
    return 0 <= x <= 9


def rotate(x: int, by: int) -> int:
    return ((x << by) | (x >> (32 - by))) & 0xFFFFFFFF


def new_state(seed: int) -> State:
    st = State(rotate(seed, 7), [0] * 8)
    st.b[0], st.b[1] = (st.a + 1) & 0xFF, st.a >> 8
    return st


def same_state(st: State) -> bool:
    """Nothing calls these two, so their uses give the types of their parameters."""
    return st.a == st.b[0]


def low_bits(x: int, count: int) -> int:
    return shift_right(shift_left(x, 64 - count), 64 - count) & ~count


def listed(words: list[str]) -> str:
    text = ""
    for at, word in enumerate(words, 1):
        word = word.removeprefix("un")
        text += f"{at}:{word} "
    return text


def running_totals(count: int) -> str:
    totals: dict[int, int] = {0: 0}
    text = ""
    for i in range(1, count + 1):
        totals[i] = totals[i - 1] + i
    if count == 5:
        totals[7] = 0
    for i in range(1, last_position(totals) + 1):
        text += f"{totals[i]} "
    return text


def main() -> None:
    OPERATIONS: dict[str, Callable[[int, int], int]] = {
        "add": lambda a, b: a + b,
        "multiply": lambda a, b: a * b,
    }

    stack = Stack().fresh()
    stack.push(n)
    low, high = stack.range()
    half = n / 2
    print(
        show(low),
        high,
        tally("z"),
        show(is_digit(n)),
        show(isnan(half)),
        new_state(n).b[0],
        sep="\t",
    )
    scalers: list[Callable[[int], int]] = []
    for factor in range(1, 4):

        def scalers_function(x: int, *, factor: int = factor) -> int:
            return x * factor

        scalers.append(scalers_function)
    print(running_totals(n), scalers[0](n), scalers[2](n), sep="\t")
    print(f"{n % 400 / 8:.2f} {printable(half * inf):.2f}")
    print(
        listed(["undo", "redo"]),
        OPERATIONS["add" if n > 1 else "multiply"](n, 4),
        sep="\t",
    )


if __name__ == "__main__":
    main()
