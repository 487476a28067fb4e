"""Form A: dict tables, Python booleans, a helper for each operation, tuple results."""

from __future__ import annotations

from typing import Protocol, TypeAlias

from operators import (
    add,
    concat,
    divide,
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
Results: TypeAlias = tuple[Value, ...]


class Table(dict[Value, Value]):
    meta: Table | None = None


def string_sub(s: Value = None, i: Value = None, j: Value = None, *_: Value) -> Results:
    return (substring(s, i, j),)


STRING = Table({"sub": string_sub})


def index(t: Value, key: Value) -> Value:
    if type(t) is str:
        return STRING.get(key)
    if type(t) is not Table or type(key) is bool:
        raise TypeError
    value = t.get(key)
    if value is None and t.meta is not None:
        parent = t.meta.get("__index")
        return None if parent is None else index(parent, key)
    return value


def store(t: Value, key: Value, value: Value) -> None:
    if type(t) is not Table or type(key) is bool or key is None:
        raise TypeError
    if t.meta is not None and "__newindex" in t.meta:
        raise TypeError
    if value is None:
        t.pop(key, None)
    else:
        t[key] = value


def call(f: Value, *arguments: Value) -> Results:
    if callable(f):
        return f(*arguments)
    raise TypeError


def first(results: Results) -> Value:
    return results[0] if results else None


def truthy(value: Value) -> bool:
    return value is not None and value is not False


def equal(a: Value, b: Value) -> bool:
    return a is b or (type(a) is not bool and type(a) is not Table and a == b)


def length(value: Value) -> int:
    if type(value) is str or type(value) is Table:
        return len(value)
    raise TypeError


def setmetatable(t: Table, meta: Table) -> Table:
    t.meta = meta
    return t


def push(self: Value = None, disk: Value = None, *_: Value) -> Results:
    store(disk, "below", index(self, "top"))
    store(self, "top", disk)
    return ()


def pop(self: Value = None, *_: Value) -> Results:
    disk = index(self, "top")
    store(self, "top", index(disk, "below"))
    return (disk,)


def give(self: Value = None, other: Value = None, *_: Value) -> Results:
    disk, top = first(call(index(self, "pop"), self)), index(other, "top")
    if truthy(top) and less(index(top, "size"), index(disk, "size")):
        raise ValueError("too large")
    call(index(other, "push"), other, disk)
    store(self, "moves", add(index(self, "moves"), 1))
    return ()


Stack = Table({"push": push, "pop": pop})
Peg = setmetatable(Table({"give": give}), Stack)
Stack["__index"], Peg["__index"] = Stack, Peg


def towers(
    pegs: Value = None,
    n: Value = None,
    a: Value = None,
    b: Value = None,
    c: Value = None,
    *_: Value,
) -> Results:
    if equal(n, 0):
        return ()
    call(towers, pegs, subtract(n, 1), a, c, b)
    peg = index(pegs, a)
    call(index(peg, "give"), peg, index(pegs, b))
    call(towers, pegs, subtract(n, 1), c, b, a)
    return ()


def tables() -> Value:
    pegs = Table({i: setmetatable(Table({"moves": 0}), Peg) for i in range(1, 4)})
    for size in range(16, 0, -1):
        call(index(pegs[1], "push"), pegs[1], Table({"size": size}))
    call(towers, pegs, 16, 1, 2, 3)
    return index(pegs[1], "moves")


def census(text: Value = None, *_: Value) -> Results:
    counts, out, word = Table(), Table(), ""
    for i in range(1, length(text) + 1):
        c = first(call(index(text, "sub"), text, i, i))
        if equal(c, " "):
            n = add(seen if truthy(seen := index(counts, word)) else 0, 1)
            store(counts, word, n)
            store(out, add(length(out), 1), concat(word, n))
            word = ""
        else:
            word = concat(word, c)
    return (len("".join([str(out[i]) for i in range(1, len(out) + 1)])),)


def strings() -> Value:
    return first(call(census, "one quick fox and one slow dog " * 10000))


def collatz(n: Value = None, *_: Value) -> Results:
    steps: Value = 0
    while not equal(n, 1):
        n = floor_divide(n, 2) if equal(modulo(n, 2), 0) else add(multiply(3, n), 1)
        steps = add(steps, 1)
    return (steps,)


def settle(x: Value = None, rate: Value = None, *_: Value) -> Results:
    for _turn in range(50):
        x = multiply(multiply(rate, x), subtract(1.0, x))
    return (x,)


def numbers() -> Value:
    total: Value = 0
    for i in range(1, 3001):
        total = add(total, first(call(collatz, i)))
        total = add(total, first(call(settle, divide(i, 4000), 2.5)))
    return total
