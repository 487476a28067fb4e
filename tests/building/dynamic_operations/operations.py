"""Prints what each dynamic operation gives or raises, for all kinds of operand."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from math import inf
from random import Random
from types import MethodType

from intopy.ported import (
    expect,
    find_pattern,
    match_pattern,
    open_module,
    to_lua,
)
from intopy.runtime.lua import (
    Results,
    Table,
    Value,
    add,
    and_then,
    as_string,
    as_table,
    at_least,
    at_most,
    boolean,
    call,
    callee,
    concat,
    divide,
    each_item,
    each_pair,
    equal,
    false,
    fields,
    first,
    greater,
    index,
    invoke,
    keyed_table,
    length,
    less,
    method,
    modulo,
    multiply,
    negate,
    new_table,
    nth,
    or_else,
    spread,
    store,
    subtract,
    take,
    true,
    truthy,
)
from intopy.runtime.lua.current import string as current_string
from intopy.runtime.lua.current import type_of
from intopy.runtime.lua.records import record
from intopy.runtime.lua.stdlib import (
    math,
    rawget,
    setmetatable,
    string,
    tonumber,
)
from intopy.runtime.lua.stdlib import next as lua_next
from intopy.runtime.lua.stdlib import table as tables_library
from intopy.runtime.lua.stdlib import type as lua_type

_ENV = open_module()
x_record = record("x")
PATTERNS = ["", "a", "b.", "^a", "(b)(.)", "()a", "%b()", "c[", "c)"]


@dataclass(slots=True, eq=False)
class Point:
    x: float
    name: str
    is_set: bool


class Task:
    def __init__(self, x: int, following: Task | None = None) -> None:
        self.x: int = x
        self.following: Task | None = following

    def __lt__(self, other: Task) -> bool:
        return self.x < other.x

    def name(self) -> str:
        return "task"

    def after(self, other: Task | None = None) -> Task | None:
        return other or self.following


class Chore(Task):
    def name(self) -> str:
        return "chore"


def weigh(task: Task | None, count: int | None = None) -> float:
    return 1 if task is None else task.x / 2 + (count or 0)


def label(text: str, is_loud: bool | None) -> tuple[str, bool]:
    return text, not is_loud


def extend(items: list[int], value: Value) -> None:
    items.append(10 // expect(value, int))


def scaled(number: float, by: int = 2) -> bool:
    return number * by > 3


def echo(*values: Value) -> Results:
    return values


def only_names(_table: Value = None, key: Value = None, *_: Value) -> Results:
    return key if isinstance(key, str) else None


def other_pairs(*_: Value) -> Results:
    return lua_next, new_table("other"), None


def scalars() -> list[Value]:
    numbers: list[Value] = [
        0,
        1,
        2,
        3,
        4,
        -1,
        2.0,
        2.5,
        inf,
        2.0**63,
        2**63 - 1,
        -(2**63),
    ]
    return [None, true, false, *numbers, "x", "name", "2", "\xc3\xa9"]


def tables() -> list[Value]:
    return [
        new_table(),
        new_table(1, None, false, x=2),
        x_record(x=5),
        keyed_table((2, "b"), (1, "a"), (true, 1)),
        new_table(*range(70), **{f"k{n}": n for n in range(70)}),
        setmetatable(new_table(7, x=1), new_table(__index=new_table(1, 2, name=3))),
        setmetatable(new_table(7), new_table(__mode="v")),
        setmetatable(new_table(), new_table(__newindex=new_table(), __len=echo)),
        setmetatable(new_table(1), new_table(__pairs=other_pairs, __call=echo)),
        setmetatable(new_table(), new_table(__index=only_names)),
        setmetatable(new_table(), to_lua({"__index": [5]}, dict[str, list[int]])),
        to_lua([4, 5], list[int]),
        to_lua([True, None, "é"], list[bool | str | None]),
        to_lua([Task(1), Chore(2)], list[Task]),
        to_lua({1: Task(3), 2: Task(4)}, dict[int, Task]),
        to_lua({"x": 2**70, "é": 1}, dict[str, int]),
        to_lua(["a", "b"], list[str]),
        to_lua(["a", "é"], list[str]),
        to_lua({"x": 1, "name": None, "2": [1]}, dict[str, int | list[int] | None]),
        to_lua({True: 1}, dict[bool, int]),
        to_lua(Point(1, "é", True)),
        new_table(items=1, fields=None, name=echo),
        to_lua(Task(1, Task(2))),
        to_lua(Chore(3)),
    ]


def functions() -> list[Value]:
    return [to_lua(weigh), to_lua(label), to_lua(extend), to_lua(scaled), echo]


def shown(value: object, depth: int = 1) -> object:
    if isinstance(value, tuple | list):
        return [shown(each, depth) for each in value]
    if isinstance(value, Table):
        entries: list[object] = []
        entry = lua_next(value) if depth else None
        while isinstance(entry, tuple):
            entries.append(shown(entry, depth - 1))
            entry = lua_next(value, entry[0])
        return entries
    if isinstance(value, Task | Point):
        return type(value).__name__, value.x
    return "function" if callable(value) else value


def attempt(operation: Callable[..., object], *operands: Value) -> object:
    try:
        return shown(operation(*operands))
    except Exception as error:
        return type(error).__name__


def pairs_of(table: Value) -> object:
    rows = []
    for key, value in each_pair(table):
        rows.append((key, value))
    return rows


def items_of(table: Value) -> object:
    rows = []
    for key, value in each_item(table):
        rows.append((key, value))
    return rows


def cleared(table: Value) -> object:
    """`next` may go on from a key that a loop has cleared."""
    rows = []
    for key, _ in each_pair(table):
        store(table, key, None)
        rows.append(lua_next(table, key))
        for inner, _ in each_pair(table):
            rows.append(inner)
            break
    return rows


def retyped(table: Value) -> object:
    """A stand-in becomes an ordinary table in the middle of the loop."""
    rows = []
    for key, _ in each_pair(table):
        store(table, key, None if key == 2 else echo)
        rows.append(key)
    return rows, table


def with_replaced_library(value: Value) -> object:
    kept = _ENV["type"], _ENV["string"]
    _ENV["type"], _ENV["string"] = echo, new_table(upper=value)
    try:
        return type_of(value), current_string.upper(1)
    finally:
        _ENV["type"], _ENV["string"] = kept


def subscripted(table: Value, key: Value) -> object:
    assert isinstance(table, Table)
    table[key] = table[key] if truthy(table[key]) else 9
    return table


def inserted(table: Value, value: Value) -> object:
    return tables_library.insert(table, value), table


def through_view(value: Value, key: Value) -> object:
    view = fields(value)
    view[key] = view[key]
    return value


def task_at(table: Value, key: Value) -> object:
    found = index(table, key) if truthy(table) else None
    return expect(found, Task | None), fields(found).x, call(to_lua(weigh), found)


def member(value: Value, key: Value) -> object:
    instance = expect(value, Task | Point)
    found = index(to_lua(instance), key), fields(to_lua(instance)).x
    return found, call(echo, to_lua(instance)) is value


def one_operand() -> list[Callable[[Value], object]]:
    return [
        *(pairs_of, items_of, cleared, retyped, with_replaced_library),
        lambda a: (truthy(a), boolean(truthy(a)), lua_type(a), first(a)),
        lambda a: length(a),
        lambda a: first(lua_next(a)) is None,
        lambda a: (fields(a).x, fields(a).name, fields(a).following),
        lambda a: call(a),
        lambda a: callee(MethodType(echo, Task(1)))(a),
        lambda a: negate(a),
        lambda a: tonumber(a),
        lambda a: (type_of(a), current_string.upper(a)),
        lambda a: (
            math.abs(a),
            math.floor(a),
            tables_library.concat(new_table(a, "b")),
        ),
        lambda a: [string.format(it, a) for it in ("%.14g", "%d", "%5s")],
        lambda a: tables_library.concat(a),
        lambda a: as_string(a),
        lambda a: as_table(a),
        lambda a: (take(2, a), take(1, (a, 1)), spread(a), nth(2, (1, a))),
        lambda a: invoke(a, "name"),
        lambda a: invoke(fields(a), "upper"),
        lambda a: invoke(to_lua(expect(a, Task)), "after"),
        lambda a: expect(a, int),
        lambda a: expect(a, float | None),
        lambda a: expect(a, str | bool),
        lambda a: expect(a, Table),
        lambda a: expect(a, Task),
        lambda a: expect(a, Chore | Point),
        lambda a: expect(a, list[int]),
        lambda a: to_lua(expect(a, object)) is a,
        lambda a: [to_lua(expect(a, list[int]), list[int]) is a for _ in "ab"],
        lambda a: expect(a, Callable[[Task | None, int | None], float]) is weigh,
    ]


def two_operands() -> list[Callable[[Value, Value], object]]:
    return [
        *(subscripted, through_view, task_at, member),
        lambda a, b: index(a, b),
        lambda a, b: rawget(a, b),
        lambda a, b: (add(a, b), subtract(a, b), multiply(a, b)),
        lambda a, b: modulo(a, b),
        lambda a, b: divide(a, b),
        lambda a, b: tables_library.concat(new_table("a", a), b),
        lambda a, b: concat(a, b, 1),
        lambda a, b: (and_then(a, b), or_else(a, b), equal(a, b)),
        lambda a, b: fields(a)[b],
        lambda a, b: invoke(a, "after", b),
        lambda a, b: (method(a, "after")(b), method(a, "name")()),
        lambda a, b: method(a, "name")(b, 1, 2, 3),
        lambda a, b: find_pattern(as_string(a), as_string(b)),
        lambda a, b: less(a, b),
        lambda a, b: (at_most(a, b), at_least(a, b), greater(a, b)),
        lambda a, b: [attempt(lambda f: call(f, a, b), f) for f in functions()],
        lambda a, b: [attempt(lambda f: callee(f)(a, b, 1), f) for f in kept],
    ]


def results() -> Iterator[object]:
    for once in one_operand():
        values = [*scalars(), *tables(), *functions()]
        yield [attempt(once, each) for each in values * 2]
    for twice in two_operands():
        for pair in product([*scalars(), *tables()], [*scalars(), *tables()[-2:]]):
            yield attempt(twice, *pair)
    for text, pattern in product(["", "a", "b(a)"], PATTERNS * 2):
        yield attempt(lambda a, b: string.gsub(a, b, "%0."), text, pattern)
        yield attempt(lambda a, b: match_pattern(a, b), text, pattern)
    random, choices = Random(1), scalars()
    for table in tables() * 5:
        for _ in range(20):
            key, value = random.choice(choices[3:8] * 2 + choices), random.choice(
                choices
            )
            yield attempt(lambda a, b, c: store(a, b, c), table, key, value)
            yield attempt(pairs_of, table), attempt(items_of, table)
            yield attempt(inserted, table, key), attempt(lambda a: length(a), table)


def main() -> None:
    for result in results():
        print(ascii(result))


kept = functions()

if __name__ == "__main__":
    main()
