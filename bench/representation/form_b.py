"""Form B: dict tables with __missing__, bare single results, inline type guards."""

from __future__ import annotations

from typing import NoReturn, Protocol, TypeAlias

from operators import (
    MAX,
    MIN,
    add,
    concat,
    floor_divide,
    less,
    modulo,
    multiply,
    substring,
    subtract,
)


class Function(Protocol):
    def __call__(self, *arguments: Value) -> Results: ...


Value: TypeAlias = "None | bool | int | float | str | Table | Function"
Results: TypeAlias = "Value | tuple[Value, ...]"


class Table(dict[Value, Value]):
    parent: Table | None = None

    def __missing__(self, key: Value) -> Value:
        return None if self.parent is None else self.parent[key]


STRING = Table({"sub": substring})


def fail() -> NoReturn:
    raise TypeError


def inherit(t: Table, parent: Table) -> Table:
    t.parent = parent
    return t


def push(self: Value = None, disk: Value = None, *_: Value) -> Results:
    stack = self if type(self) is Table else fail()
    (disk if type(disk) is Table else fail())["below"] = stack["top"]
    stack["top"] = disk
    return ()


def pop(self: Value = None, *_: Value) -> Results:
    stack = self if type(self) is Table else fail()
    disk = stack["top"]
    stack["top"] = disk["below"] if type(disk) is Table else fail()
    return disk


def give(self: Value = None, other: Value = None, *_: Value) -> Results:
    peg = self if type(self) is Table else fail()
    r = f(self) if callable(f := peg["pop"]) else fail()
    disk = (r[0] if r else None) if isinstance(r, tuple) else r
    target = other if type(other) is Table else fail()
    top = target["top"]
    if top is not None and top is not False:
        a = top["size"] if type(top) is Table else fail()
        b = disk["size"] if type(disk) is Table else fail()
        if a < b if type(a) is int and type(b) is int else less(a, b):
            raise ValueError("too large")
    (f if callable(f := target["push"]) else fail())(other, disk)
    m = peg["moves"]
    peg["moves"] = m + 1 if type(m) is int and m < MAX else add(m, 1)
    return ()


Stack = Table({"push": push, "pop": pop})
Peg = inherit(Table({"give": give}), Stack)


def towers(
    pegs: Value = None,
    n: Value = None,
    a: Value = None,
    b: Value = None,
    c: Value = None,
    *_: Value,
) -> Results:
    if n == 0 and n is not False:
        return ()
    towers(pegs, n - 1 if type(n) is int and n > MIN else subtract(n, 1), a, c, b)
    row = pegs if type(pegs) is Table else fail()
    peg = row[a] if type(a) is not bool else fail()
    f = peg["give"] if type(peg) is Table else fail()
    other = row[b] if type(b) is not bool else fail()
    (f if callable(f) else fail())(peg, other)
    towers(pegs, n - 1 if type(n) is int and n > MIN else subtract(n, 1), c, b, a)
    return ()


def tables() -> Value:
    pegs = [inherit(Table({"moves": 0}), Peg) for _ in range(3)]
    for size in range(16, 0, -1):
        push(pegs[0], Table({"size": size}))
    towers(Table({1: pegs[0], 2: pegs[1], 3: pegs[2]}), 16, 1, 2, 3)
    return pegs[0]["moves"]


def census(text: Value = None, *_: Value) -> Value:
    counts, out, word = Table(), Table(), ""
    for i in range(1, (len(text) if type(text) is str else fail()) + 1):
        f = STRING["sub"] if type(text) is str else fail()
        r = f(text, i, i) if callable(f) else fail()
        c = (r[0] if r else None) if isinstance(r, tuple) else r
        if c == " ":
            m = v if (v := counts[word]) is not None and v is not False else 0
            n = m + 1 if type(m) is int and m < MAX else add(m, 1)
            counts[word] = n
            out[len(out) + 1] = f"{word}{n}" if type(n) is int else concat(word, n)
            word = ""
        else:
            word = word + c if type(c) is str else concat(word, c)
    return len("".join([str(out[i]) for i in range(1, len(out) + 1)]))


def strings() -> Value:
    return census("one quick fox and one slow dog " * 10000)


def collatz(n: Value = None, *_: Value) -> Value:
    steps = 0
    while n != 1 or n is True:
        if (n % 2 if type(n) is int else modulo(n, 2)) == 0:
            n = n // 2 if type(n) is int else floor_divide(n, 2)
        elif type(n) is int and MIN <= (r := 3 * n + 1) <= MAX:
            n = r
        else:
            n = add(multiply(3, n), 1)
        steps += 1
    return steps


def settle(x: Value = None, rate: Value = None, *_: Value) -> Value:
    for _turn in range(50):
        if type(x) is float and type(rate) is float:
            x = rate * x * (1.0 - x)
        else:
            x = multiply(multiply(rate, x), subtract(1.0, x))
    return x


def numbers() -> Value:
    total: Value = 0
    for i in range(1, 3001):
        total = add(add(total, collatz(i)), settle(i / 4000, 2.5))
    return total
