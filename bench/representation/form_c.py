"""Form C: fields as attributes, and a helper for each unproven operation."""

from attributes import (
    Results,
    Table,
    Value,
    call,
    fields,
    first,
    index,
    join,
    length,
    play_towers,
    store,
    truthy,
)
from operators import add, concat, floor_divide, less, modulo, multiply, subtract


def push(self: Value = None, disk: Value = None, *_: Value) -> Results:
    stack = fields(self)
    fields(disk).below = stack.top
    stack.top = disk
    return ()


def pop(self: Value = None, *_: Value) -> Results:
    stack = fields(self)
    disk = stack.top
    stack.top = fields(disk).below
    return disk


def give(self: Value = None, other: Value = None, *_: Value) -> Results:
    peg = fields(self)
    disk = first(call(peg.pop, self))
    target = fields(other)
    top = target.top
    if truthy(top) and less(fields(top).size, fields(disk).size):
        raise ValueError("too large")
    call(target.push, other, disk)
    peg.moves = add(peg.moves, 1)
    return ()


def towers(
    pegs: Value = None,
    n: Value = None,
    a: Value = None,
    b: Value = None,
    c: Value = None,
    *_: Value,
) -> Results:
    if n == 0:
        return ()
    towers(pegs, subtract(n, 1), a, c, b)
    peg = index(pegs, a)
    call(fields(peg).give, peg, index(pegs, b))
    towers(pegs, subtract(n, 1), c, b, a)
    return ()


def tables() -> Value:
    return play_towers(push, pop, give, towers)


def census(text: Value = None, *_: Value) -> Value:
    counts, out, word = Table(), Table(), ""
    for i in range(1, length(text) + 1):
        c = first(call(fields(text).sub, text, i, i))
        if c == " ":
            n = add(seen if truthy(seen := index(counts, word)) else 0, 1)
            store(counts, word, n)
            store(out, length(out) + 1, concat(word, n))
            word = ""
        else:
            word = concat(word, c)
    return len(join(out))


def strings() -> Value:
    return census("one quick fox and one slow dog " * 10000)


def collatz(n: Value = None, *_: Value) -> Value:
    steps = 0
    while n != 1:
        n = floor_divide(n, 2) if modulo(n, 2) == 0 else add(multiply(3, n), 1)
        steps += 1
    return steps


def settle(x: Value = None, rate: Value = None, *_: Value) -> Value:
    for _turn in range(50):
        x = multiply(multiply(rate, x), subtract(1.0, x))
    return x


def numbers() -> Value:
    total: Value = 0
    for i in range(1, 3001):
        total = add(add(total, collatz(i)), settle(i / 4000, 2.5))
    return total
