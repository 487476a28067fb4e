"""A ported module in which some functions stayed dynamic."""

from intopy.ported import LuaError, error_value, expect, open_module, require, to_lua
from intopy.runtime.lua import (
    Results,
    Value,
    add,
    call,
    callee,
    fields,
    new_table,
    tail_call,
)

_ENV = open_module()


def encode(value: object) -> str:
    return expect(call(fields(require("dkjson")).encode, to_lua(value)), str)


def decode(text: str) -> object:
    return expect(call(fields(require("dkjson")).decode, to_lua(text)), object)


def width(box: Value) -> Value:
    return fields(box).never_mentioned_elsewhere


def count_down(n: Value = None, *_: Value) -> Results:
    if n == 0:
        return "done"
    return tail_call(count_down, add(n, -1))


def retry(n: Value = None, *_: Value) -> Results:
    """Catches the error of the call that follows it, and returns how deep that was."""
    try:
        return callee(_fail_below)(n)
    except LuaError:
        return n


def _fail_below(n: Value = None, *_: Value) -> Results:
    if n == 0:
        return tail_call(refuse)
    return tail_call(retry, add(n, -1))


def refuse(*_: Value) -> Results:
    raise LuaError("refusé")


def bump(box: Value, step: Value) -> None:
    table = fields(box)
    table.from_below = add(step, 1)


def caught(function: Value) -> Value:
    try:
        return call(function)
    except LuaError as problem:
        return error_value(problem)


kept = new_table(name="kept")
