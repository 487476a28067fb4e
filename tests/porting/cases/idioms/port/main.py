from collections.abc import Callable
from dataclasses import dataclass
from math import isnan
from sys import argv

from intopy.ported import expect, integer_or, open_module, show, to_lua
from intopy.runtime.lua import Results, invoke
from intopy.runtime.lua.ported_package import run_main

open_module()


@dataclass(slots=True, eq=False)
class State:
    a: int
    b: list[int]


# Lua's habits, of which ruff would complain if they were kept as they are.
n = integer_or(argv[2] if len(argv) > 2 else None, 3)


class Stack:
    __lua_new__ = ".fresh .new"
    items: list[int]
    limit = 10

    def __init__(self) -> None:
        self.items = []

    def push(self, item: int) -> Results:
        if len(self.items) >= self.limit:
            return None
        self.items.append(item)
        return None

    def range(self) -> tuple[int | None, int]:
        low: int | None = 0
        high = 0
        for i in range(1, len(self.items) + 1):
            assert low is not None
            if self.items[i - 1] < low:
                low = self.items[i - 1] if i <= len(self.items) else None
            high = (
                high
                if not (
                    self.items[i - 1] > high
                    and (value := (self.items[i - 1] if i <= len(self.items) else None))
                    is not None
                )
                else value
            )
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
    return f"{keys[0]}-{word}" + str(total + found)


def is_digit(x: int) -> bool:
    return 0 <= x <= 9


def rotate(x: int, by: int) -> int:
    return ((x << by) | (x >> (32 - by))) & 0xFFFFFFFF


def new_state(seed: int) -> State:
    st = State(rotate(seed, 7), [0] * 8)
    st.b[0], st.b[1] = (st.a + 1) & 0xFF, st.a >> 8
    return st


def listed(words: list[str]) -> str:
    text = ""
    for at, word in enumerate(words, 1):
        word = word.removeprefix("un")
        text += f"{at}:{word} "
    return text


def main() -> None:
    OPERATIONS: dict[str, Callable[[int, int], int]] = {
        "add": lambda a, b: a + b,
        "multiply": lambda a, b: a * b,
    }

    stack: Stack = expect(invoke(to_lua(Stack()), "fresh"), Stack)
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
    print(
        listed(["undo", "redo"]),
        OPERATIONS["add" if n > 1 else "multiply"](n, 4),
        sep="\t",
    )


if __name__ == "__main__":
    run_main(main, "main.lua")
