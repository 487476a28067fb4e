"""A ported module with dynamic parts, which Python's own code uses."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from intopy.ported import (
    LuaError,
    caller_place,
    error_message,
    expect,
    open_module,
    protection,
    to_lua,
)
from intopy.runtime.lua import Results, Value, add, call, false, fields, index, spread
from intopy.runtime.lua.current import string
from intopy.runtime.lua.stdlib import os, tostring
from intopy.runtime.lua.stdlib import type as lua_type

_ENV = open_module()
LIMIT = 3
ACCENT = "\xc3\xa9"


def double(number: int, *, times: int = 2) -> int:
    """Doubles a "number", or thrice??) it.

    Même en français.
    """
    return number * times


def describe(value: Value, width: int = LIMIT) -> str:
    """Its type and its size."""
    size = len(value) if isinstance(value, str) else tostring(value)[:width]
    return f"{lua_type(value)} {size}"


def tally(values: list[Value]) -> int:
    values.append(false)
    return sum(lua_type(each) == "boolean" for each in values)


def shout(text: str) -> str:
    return expect(spread(string.upper(to_lua(text)))[0], str)


@dataclass(slots=True, eq=False)
class Pair:
    """Two things."""

    key: str
    value: Value = None

    def text(self) -> str:
        return describe(self.value)


class Box:
    """Holds anything."""

    __lua_new__ = ".new"
    __lua_on_class__ = "label"
    content: Value
    title: ClassVar[str] = "box"

    def __init__(self, content: Value) -> None:
        self.content = content

    def __call__(self, content: Value) -> str:
        return describe(content)

    def size(self) -> str:
        """Says what it holds."""
        return describe(self.content)

    def label(self) -> tuple[str, Box]:
        return self.title, self

    def measure(self, *contents: Value) -> str:
        return " ".join(map(describe, contents))

    @staticmethod
    def kind(content: Value) -> str:
        return describe(content)

    @classmethod
    def of(cls, content: Value) -> Box:
        return cls(content)


def inner_calls() -> list[str]:
    """Each passes Lua's two bytes, which nothing may convert again."""
    box, several = Box(ACCENT), (ACCENT,)
    bound, static = box.measure, Box.kind
    return [
        box.size(),
        box(ACCENT),
        box.measure(*several),
        bound(ACCENT),
        static(ACCENT),
        Box.of(ACCENT).size(),
        Pair("k", ACCENT).text(),
        Box(*several).size(),
        Box(**{"content": ACCENT}).size(),
    ]


def second_call(function: Value, argument: Value) -> Value:
    call(function, argument)
    return call(function, argument)


def either(first: Value, second: Value = 2) -> Value:
    return second if first is None or first is false else first


def same(value: Value) -> Value:
    return value


def called(function: Value, value: Value) -> Value:
    return call(function, value)


def rejects(test: Callable[[Value], Value], value: Value) -> bool:
    return test(value) is false and [*map(test, [value])] == [false]


def rejects_nil(test: Callable[[Value, Value], Value]) -> bool:
    return test(None, false) is false


class Meter:
    __lua_new__ = ".new"
    __lua_patched__ = True
    total: int

    def __init__(self) -> None:
        self.total = 0

    def step(self, by: int = 1) -> int:
        self.total += by
        return self.total

    def twice(self) -> int:
        return self.step(1) + self.step(2)


class Counter:
    total: int = 0

    def step(self, by: int = 1) -> int:
        self.total += by
        return self.total


class Tally(Counter):
    __lua_new__ = ".new"
    __lua_patched__ = True

    def twice(self) -> int:
        return self.step(1) + self.step(2)


adders: list[Value] = []
for amount in (1, 2):

    def adder(number: int = 10, *, amount: int = amount) -> int:
        return number + amount

    adders.append(to_lua(adder))


def type(value: Value, cls: builtins.type[Box] | None = None) -> str:
    """Its name is in an annotation too."""
    return lua_type(value)


def leave(*_: Value) -> Results:
    os.exit(0)


def broken(n: int) -> int:
    return expect(index(None, n), int)


def broken_rows() -> Iterator[int]:
    yield broken(1)


def broken_lambda() -> Callable[[], int]:
    return lambda: broken(1)


def reads_message() -> str:
    try:
        with protection():
            add(None, 1)
    except LuaError as error:
        return error_message(error)
    return ""


def blame() -> None:
    raise LuaError(caller_place() + "blamed")


def blames_within() -> None:
    blame()


def closures(step: int) -> Value:
    def typed(text: str, count: int = 2, extra: int = step) -> tuple[str, bool]:
        return text * count, extra > 1

    def dynamic(value: Value = None, *_: Value) -> Results:
        return fields(value).seldom_named

    return call(fields(_ENV.table).pack, to_lua(typed), dynamic)
