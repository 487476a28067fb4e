"""The baseline: the three programs as a Python programmer would write them."""

from __future__ import annotations


class Disk:
    def __init__(self, size: int) -> None:
        self.size = size
        self.below: Disk | None = None


class Stack:
    def __init__(self) -> None:
        self.top: Disk | None = None

    def push(self, disk: Disk) -> None:
        disk.below = self.top
        self.top = disk

    def pop(self) -> Disk:
        disk = self.top
        assert disk is not None
        self.top = disk.below
        return disk


class Peg(Stack):
    def __init__(self) -> None:
        super().__init__()
        self.moves = 0

    def give(self, other: Peg) -> None:
        disk, top = self.pop(), other.top
        if top is not None and top.size < disk.size:
            raise ValueError("too large")
        other.push(disk)
        self.moves += 1


def towers(pegs: list[Peg], n: int, a: int, b: int, c: int) -> None:
    if n == 0:
        return
    towers(pegs, n - 1, a, c, b)
    pegs[a].give(pegs[b])
    towers(pegs, n - 1, c, b, a)


def tables() -> int:
    pegs = [Peg() for _ in range(3)]
    for size in range(16, 0, -1):
        pegs[0].push(Disk(size))
    towers(pegs, 16, 0, 1, 2)
    return pegs[0].moves


def census(text: str) -> int:
    counts: dict[str, int] = {}
    out: list[str] = []
    word = ""
    for c in text:
        if c == " ":
            n = counts[word] = counts.get(word, 0) + 1
            out.append(f"{word}{n}")
            word = ""
        else:
            word += c
    return len("".join(out))


def strings() -> int:
    return census("one quick fox and one slow dog " * 10000)


def collatz(n: int) -> int:
    steps = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


def settle(x: float, rate: float) -> float:
    for _ in range(50):
        x = rate * x * (1.0 - x)
    return x


def numbers() -> float:
    total = 0.0
    for i in range(1, 3001):
        total = total + collatz(i) + settle(i / 4000, 2.5)
    return total
