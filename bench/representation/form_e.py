"""Form E: form C with native operations under try, and a check on the result.

A guard stays where Python would accept what Lua refuses, and no check of the
result can tell: a store into a function, and % or * on a string.
"""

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
    try:
        top = self.top
    except AttributeError:
        top = fields(self).top
    (disk if isinstance(disk, Table) else fields(disk)).below = top
    self.top = disk
    return ()


def pop(self: Value = None, *_: Value) -> Results:
    try:
        disk = self.top
        self.top = disk.below
    except AttributeError:
        disk = fields(self).top
        fields(self).top = fields(disk).below
    return disk


def give(self: Value = None, other: Value = None, *_: Value) -> Results:
    try:
        f = self.pop
    except AttributeError:
        f = fields(self).pop
    try:
        disk = f(self)
    except TypeError:
        disk = call(f, self)
    if type(disk) is tuple:
        disk = first(disk)
    try:
        top = other.top
    except AttributeError:
        top = fields(other).top
    if top is not None and top is not false:
        try:
            smaller = top.size < disk.size
        except (AttributeError, TypeError):
            smaller = less(fields(top).size, fields(disk).size)
        if smaller:
            raise ValueError("too large")
    try:
        other.push(other, disk)
    except TypeError:
        call(other.push, other, disk)
    try:
        self.moves = m if (m := self.moves + 1) <= MAX else add(self.moves, 1)
    except TypeError:
        self.moves = add(self.moves, 1)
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
    try:
        m = m if (m := n - 1) >= MIN else subtract(n, 1)
    except TypeError:
        m = subtract(n, 1)
    towers(pegs, m, a, c, b)
    try:
        peg = pegs._array[a] if a > 0 else index(pegs, a)
        f = peg.give
        other = pegs._array[b] if b > 0 else index(pegs, b)
    except (AttributeError, IndexError, TypeError):
        peg = index(pegs, a)
        f, other = fields(peg).give, index(pegs, b)
    try:
        f(peg, other)
    except TypeError:
        call(f, peg, other)
    try:
        m = m if (m := n - 1) >= MIN else subtract(n, 1)
    except TypeError:
        m = subtract(n, 1)
    towers(pegs, m, c, b, a)
    return ()


def tables() -> Value:
    return play_towers(push, pop, give, towers)


def census(text: Value = None, *_: Value) -> Value:
    counts, out, word = Table(), Table(), ""
    for i in range(1, length(text) + 1):
        # A method call expects a string, so an exception would be the usual case.
        f = (STRING if type(text) is str else fields(text)).sub
        try:
            c = f(text, i, i)
        except TypeError:
            c = call(f, text, i, i)
        if type(c) is tuple:
            c = first(c)
        if c == " ":
            v = counts._hash.get(word)
            m = v if v is not None and v is not false else 0
            try:
                n = n if (n := m + 1) <= MAX else add(m, 1)
            except TypeError:
                n = add(m, 1)
            counts._hash[word] = n
            out._array.append(f"{word}{n}" if type(n) is int else concat(word, n))
            word = ""
        else:
            try:
                word = word + c
            except TypeError:
                word = concat(word, c)
    return len(join(out))


def strings() -> Value:
    return census("one quick fox and one slow dog " * 10000)


def collatz(n: Value = None, *_: Value) -> Value:
    steps = 0
    while n != 1:
        if (n % 2 if type(n) is int else modulo(n, 2)) == 0:
            try:
                n = n // 2
            except TypeError:
                n = floor_divide(n, 2)
        elif type(n) is int and MIN <= (r := 3 * n + 1) <= MAX:
            n = r
        else:
            n = add(multiply(3, n), 1)
        steps += 1
    return steps


def settle(x: Value = None, rate: Value = None, *_: Value) -> Value:
    for _turn in range(50):
        try:
            if type(rate) is float:
                x = rate * x * (1.0 - x)
                continue
        except TypeError:
            pass
        x = multiply(multiply(rate, x), subtract(1.0, x))
    return x


def numbers() -> Value:
    total: Value = 0
    for i in range(1, 3001):
        total = add(add(total, collatz(i)), settle(i / 4000, 2.5))
    return total
