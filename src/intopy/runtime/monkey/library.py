"""Monkey's built-in functions. Each counts its own arguments."""

from __future__ import annotations

from intopy.runtime.monkey.operators import wrong_count
from intopy.runtime.monkey.values import (
    BUILTINS,
    Array,
    MonkeyError,
    Value,
    inspect,
    type_name,
)


def length(*arguments: Value) -> int:
    if len(arguments) != 1:
        raise wrong_count(len(arguments), 1)
    value = arguments[0]
    if type(value) is list:
        return len(value)
    if type(value) is str:
        return len(value if value.isascii() else value.encode())
    raise MonkeyError(f"argument to `len` not supported, got {type_name(value)}")


def first(*arguments: Value) -> Value:
    if len(arguments) == 1 and type(array := arguments[0]) is list:
        return array[0] if array else None
    raise _argument_error("first", 1, arguments)


def last(*arguments: Value) -> Value:
    if len(arguments) == 1 and type(array := arguments[0]) is list:
        return array[-1] if array else None
    raise _argument_error("last", 1, arguments)


def rest(*arguments: Value) -> Value:
    if len(arguments) == 1 and type(array := arguments[0]) is list:
        return array[1:] if array else None
    raise _argument_error("rest", 1, arguments)


def push(*arguments: Value) -> Array:
    if len(arguments) == 2 and type(array := arguments[0]) is list:
        return array + [arguments[1]]
    raise _argument_error("push", 2, arguments)


def puts(*arguments: Value) -> Value:
    print("".join([f"{inspect(value)}\n" for value in arguments]), end="")
    return None


def _argument_error(
    name: str, wanted: int, arguments: tuple[Value, ...]
) -> MonkeyError:
    if len(arguments) != wanted:
        return wrong_count(len(arguments), wanted)
    found = type_name(arguments[0])
    return MonkeyError(f"argument to `{name}` must be ARRAY, got {found}")


BUILTINS.update(len=length, first=first, last=last, rest=rest, push=push, puts=puts)
