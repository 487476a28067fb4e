"""Form D: form C with its helpers expanded into inline conditional guards."""

from attributes import (
    STRING,
    Results,
    Table,
    Value,
    call,
    false,
    fields,
    first,
    index,
    join,
    length,
    play_towers,
)
from operators import (
    MAX,
    MIN,
    add,
    concat,
    floor_divide,
    less,
    modulo,
    multiply,
    subtract,
)


def push(self: Value = None, disk: Value = None, *_: Value) -> Results:
    stack = self if isinstance(self, Table) else fields(self)
    (disk if isinstance(disk, Table) else fields(disk)).below = stack.top
    stack.top = disk
    return ()


def pop(self: Value = None, *_: Value) -> Results:
    stack = self if isinstance(self, Table) else fields(self)
    disk = stack.top
    stack.top = (disk if isinstance(disk, Table) else fields(disk)).below
    return disk


def give(self: Value = None, other: Value = None, *_: Value) -> Results:
    peg = self if isinstance(self, Table) else fields(self)
    r = f(self) if callable(f := peg.pop) else call(f, self)
    disk = first(r) if isinstance(r, tuple) else r
    target = other if isinstance(other, Table) else fields(other)
    top = target.top
    if top is not None and top is not false:
        a = (top if isinstance(top, Table) else fields(top)).size
        b = (disk if isinstance(disk, Table) else fields(disk)).size
        if a < b if type(a) is int and type(b) is int else less(a, b):
            raise ValueError("too large")
    f(other, disk) if callable(f := target.push) else call(f, other, disk)
    m = peg.moves
    peg.moves = m + 1 if type(m) is int and m < MAX else add(m, 1)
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
    towers(pegs, n - 1 if type(n) is int and n > MIN else subtract(n, 1), a, c, b)
    if isinstance(pegs, Table) and type(a) is int and 0 < a < len(pegs._array):
        peg = pegs._array[a]
    else:
        peg = index(pegs, a)
    f = (peg if isinstance(peg, Table) else fields(peg)).give
    if isinstance(pegs, Table) and type(b) is int and 0 < b < len(pegs._array):
        other = pegs._array[b]
    else:
        other = index(pegs, b)
    f(peg, other) if callable(f) else call(f, peg, other)
    towers(pegs, n - 1 if type(n) is int and n > MIN else subtract(n, 1), c, b, a)
    return ()


def tables() -> Value:
    return play_towers(push, pop, give, towers)


def census(text: Value = None, *_: Value) -> Value:
    counts, out, word = Table(), Table(), ""
    for i in range(1, length(text) + 1):
        f = (STRING if type(text) is str else fields(text)).sub
        r = f(text, i, i) if callable(f) else call(f, text, i, i)
        c = first(r) if isinstance(r, tuple) else r
        if c == " ":
            v = counts._hash.get(word)
            m = v if v is not None and v is not false else 0
            n = m + 1 if type(m) is int and m < MAX else add(m, 1)
            counts._hash[word] = n
            out._array.append(f"{word}{n}" if type(n) is int else concat(word, n))
            word = ""
        else:
            word = word + c if type(c) is str else concat(word, c)
    return len(join(out))


def strings() -> Value:
    return census("one quick fox and one slow dog " * 10000)


def collatz(n: Value = None, *_: Value) -> Value:
    steps = 0
    while n != 1:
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
