"""The runtime of forms C, D and E: fields are attributes, metatables are classes."""

from __future__ import annotations

from typing import Final, Protocol, TypeAlias

from operators import substring


class Boolean:
    """No number, so ==, <, + and keys need no guard against it."""


class Function(Protocol):
    def __call__(self, *arguments: Value) -> Results: ...


Value: TypeAlias = "None | Boolean | int | float | str | Table | Function"
Results: TypeAlias = "Value | tuple[Value, ...]"
true: Final = Boolean()
false: Final = Boolean()


class Table:
    # A default for each field that the program names.
    below: Value = None
    give: Value = None
    moves: Value = None
    pop: Value = None
    push: Value = None
    size: Value = None
    sub: Value = None
    top: Value = None

    def __init__(self) -> None:
        self._array: list[Value] = [None]
        self._hash: dict[Value, Value] = {}


STRING = Table()
STRING.sub = substring


def inherit(t: Table, *methods: tuple[str, Function]) -> Table:
    """Give t the class of a metatable whose __index chain holds these methods."""
    if methods not in CLASSES:
        inherited = {name: staticmethod(method) for name, method in methods}
        CLASSES[methods] = type("Table", (Table,), inherited)
    t.__class__ = CLASSES[methods]
    return t


CLASSES: dict[tuple[tuple[str, Function], ...], type[Table]] = {}


def fields(value: Value) -> Table:
    if isinstance(value, Table):
        return value
    if type(value) is str:
        return STRING
    raise TypeError


def index(t: Value, key: Value) -> Value:
    if not isinstance(t, Table):
        raise TypeError
    if type(key) is int and 0 < key < len(t._array):
        return t._array[key]
    return t._hash.get(key)


def store(t: Value, key: Value, value: Value) -> None:
    if not isinstance(t, Table) or key is None:
        raise TypeError
    if type(key) is int and 0 < key < len(t._array):
        t._array[key] = value
    elif type(key) is int and key == len(t._array):
        t._array.append(value)
    else:
        t._hash[key] = value


def call(f: Value, *arguments: Value) -> Results:
    if callable(f):
        return f(*arguments)
    raise TypeError


def first(results: Results) -> Value:
    if isinstance(results, tuple):
        return results[0] if results else None
    return results


def truthy(value: Value) -> bool:
    return value is not None and value is not false


def length(value: Value) -> int:
    if type(value) is str:
        return len(value)
    return len(fields(value)._array) - 1


def join(t: Table) -> str:
    return "".join([str(item) for item in t._array[1:]])


def play_towers(
    push: Function, pop: Function, give: Function, towers: Function
) -> Value:
    """The set-up of the table program, which is too brief to affect the timing."""
    pegs = Table()
    for i in range(1, 4):
        peg = inherit(Table(), ("push", push), ("pop", pop), ("give", give))
        peg.moves = 0
        store(pegs, i, peg)
    for size in range(16, 0, -1):
        disk = Table()
        disk.size = size
        push(index(pegs, 1), disk)
    towers(pegs, 16, 1, 2, 3)
    return fields(index(pegs, 1)).moves
